package io.inorder.clients;

/** An event with a timestamp in epoch microseconds. Ids start at 0 and follow timestamp order. */
public record Event(long id, long createdAt) {}
