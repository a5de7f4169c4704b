/** What differs between databases and drivers: sessions, catalogs, values and bulk writes. */
@NullMarked
package io.inorder.intercept.jdbc.dialect;

import org.jspecify.annotations.NullMarked;
