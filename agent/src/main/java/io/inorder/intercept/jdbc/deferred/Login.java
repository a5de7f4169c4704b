package io.inorder.intercept.jdbc.deferred;

/**
 * A database and its user, without credentials. Stored rows are written only under an equal login.
 *
 * @param database the connection's URL without properties
 * @param endpoint what the driver's properties add to the URL, or override
 */
record Login(String database, String endpoint, String user) {}
