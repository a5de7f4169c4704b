package io.inorder.tools.measure;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The times of at least one row, in stored order, as epoch nanoseconds.
 *
 * @param arrivals null if no such column was named
 * @param rowsWithoutTime the count of rows skipped because their timestamp is empty
 * @param notes the assumptions made while parsing, for display
 */
@SuppressWarnings("ArrayRecordComponent") // Far too large to copy or compare.
public record TimestampDataset(
    long[] timestamps, long @Nullable [] arrivals, long rowsWithoutTime, List<String> notes) {}
