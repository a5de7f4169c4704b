/**
 * Applications that write events through published clients and have no dependency on the agent.
 * Each validates the results of its writes, then prints the rows that it reads back from its store.
 */
@NullMarked
package io.inorder.clients;

import org.jspecify.annotations.NullMarked;
