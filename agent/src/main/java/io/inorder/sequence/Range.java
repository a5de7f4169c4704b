package io.inorder.sequence;

/** The numbers from {@code first} up to, but not including, {@code end}. */
record Range(long first, long end) {
  long size() {
    return end - first;
  }
}
