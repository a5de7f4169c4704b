package io.inorder.tools.measure;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the zone names and the local times of one column. A local time is represented as the
 * epoch nanoseconds that it would have in UTC. Not thread-safe.
 *
 * <p>{@code DateTimeFormatter} is not used for abbreviations, because it maps each to a region and
 * so reads EST in the repeated hour as EDT.
 */
final class TimeZones {
  private static final Set<String> UTC_NAMES = Set.of("Z", "UT", "UTC", "GMT");
  private static final long SECOND_NANOS = SECONDS.toNanos(1);

  /** A holder class, since most files have no zone names. */
  private static final class AllZones {
    static final List<Map<String, ZoneOffset>> ABBREVIATIONS =
        ZoneId.getAvailableZoneIds().stream()
            .map(ZoneId::of)
            .map(TimeZones::getAbbreviations)
            .distinct()
            .toList();
    static final Map<String, Set<ZoneOffset>> OFFSETS = new HashMap<>();
    static final Map<String, ZoneId> REGIONS = new HashMap<>();

    static {
      for (Map<String, ZoneOffset> zone : ABBREVIATIONS) {
        zone.forEach(
            (name, offset) -> OFFSETS.computeIfAbsent(name, _ -> new TreeSet<>()).add(offset));
      }
      ZoneId.getAvailableZoneIds()
          .forEach(id -> REGIONS.put(id.toUpperCase(Locale.ROOT), ZoneId.of(id)));
    }
  }

  private final @Nullable ZoneId zone;
  private final Map<String, ZoneOffset> zoneAbbreviations;
  private final Map<String, ZoneOffset> usedAbbreviations = new HashMap<>();
  private long abbreviatedRowCount;

  /** {@code zone} is the value of {@code --zone}. */
  TimeZones(@Nullable ZoneId zone) {
    this.zone = zone;
    zoneAbbreviations = zone == null ? Map.of() : getAbbreviations(zone);
  }

  /** Returns true if {@code word} is a zone abbreviation or a region such as Europe/Paris. */
  static boolean isZoneName(String word) {
    if (word.indexOf('/') > 0) {
      return AllZones.REGIONS.containsKey(word.toUpperCase(Locale.ROOT));
    }
    return UTC_NAMES.contains(word)
        || (word.length() > 2
            && Character.isUpperCase(word.charAt(word.length() - 1))
            && AllZones.OFFSETS.containsKey(word));
  }

  /** Resolves a {@linkplain #isZoneName zone name}; an ambiguous one to its westernmost offset. */
  ZoneId resolveName(String name) {
    if (name.indexOf('/') > 0) {
      return requireNonNull(AllZones.REGIONS.get(name.toUpperCase(Locale.ROOT)));
    }
    abbreviatedRowCount++;
    return usedAbbreviations.computeIfAbsent(name, _ -> findOffsets(name).getLast());
  }

  /** Returns the possible offsets of {@code abbreviation}, from east to west. */
  private List<ZoneOffset> findOffsets(String abbreviation) {
    ZoneOffset known =
        UTC_NAMES.contains(abbreviation) ? ZoneOffset.UTC : zoneAbbreviations.get(abbreviation);
    return known != null
        ? List.of(known)
        : List.copyOf(requireNonNull(AllZones.OFFSETS.get(abbreviation)));
  }

  /**
   * Converts a local time to epoch nanoseconds; in a repeated hour, to the instant nearer {@code
   * previousNanos}.
   */
  long toEpochNanos(long localNanos, long previousNanos) {
    if (zone == null) {
      return localNanos;
    }
    var earlier = toLocalDateTime(localNanos).atZone(zone);
    long earlierNanos = localNanos - earlier.getOffset().getTotalSeconds() * SECOND_NANOS;
    long laterNanos =
        localNanos
            - earlier.withLaterOffsetAtOverlap().getOffset().getTotalSeconds() * SECOND_NANOS;
    return previousNanos > earlierNanos + (laterNanos - earlierNanos) / 2
        ? laterNanos
        : earlierNanos;
  }

  /**
   * Throws if the metrics depend on what an ambiguous abbreviation means; adds a note if they do
   * not.
   */
  void checkAbbreviations(String column, long rowCount, List<String> notes) {
    usedAbbreviations.forEach((name, offset) -> {
      List<ZoneOffset> offsets = findOffsets(name);
      if (offsets.size() < 2) {
        return;
      }
      String ambiguity =
          "%s has the zone %s, which can mean any of %s".formatted(column, name, offsets);
      if (abbreviatedRowCount < rowCount
          || AllZones.ABBREVIATIONS.stream()
              .noneMatch(region -> region.entrySet().containsAll(usedAbbreviations.entrySet()))) {
        throw new InputException(
            ambiguity
                + ", and other zones. Specify its region with --zone, as in --zone America/Chicago.");
      }
      notes.add(ambiguity + ". It was read as " + offset + "; --zone selects another region.");
    });
  }

  /**
   * Throws if {@code localNanos} regress as the clocks of some zone do at the end of daylight
   * saving.
   */
  void checkRepeatedHour(String column, long[] localNanos) {
    if (zone != null) {
      return;
    }
    Map<Integer, Set<ZoneOffsetTransition>> overlapsByYear = new HashMap<>();
    for (int row = 1; row < localNanos.length; row++) {
      long regressionNanos = localNanos[row - 1] - localNanos[row];
      if (regressionNanos <= MINUTES.toNanos(30) || regressionNanos >= MINUTES.toNanos(60)) {
        continue;
      }
      LocalDateTime before = toLocalDateTime(localNanos[row - 1]);
      LocalDateTime after = toLocalDateTime(localNanos[row]);
      if (overlapsByYear.computeIfAbsent(after.getYear(), TimeZones::findOverlaps).stream()
          .anyMatch(overlap ->
              before.isBefore(overlap.getDateTimeBefore())
                  && !after.isBefore(overlap.getDateTimeAfter()))) {
        throw new InputException(
            ("%s has no zone and regresses from %s to %s, as local time does at the end of daylight saving."
                    + " Specify the zone with --zone, as in --zone Europe/Berlin or --zone UTC.")
                .formatted(column, before, after));
      }
    }
  }

  private static Set<ZoneOffsetTransition> findOverlaps(int year) {
    Instant start = LocalDateTime.of(year, 1, 1, 0, 0).toInstant(ZoneOffset.UTC);
    Set<ZoneOffsetTransition> overlaps = new HashSet<>();
    for (String id : ZoneId.getAvailableZoneIds()) {
      ZoneRules rules = ZoneId.of(id).getRules();
      for (ZoneOffsetTransition next = rules.nextTransition(start);
          next != null && next.getDateTimeAfter().getYear() <= year;
          next = rules.nextTransition(next.getInstant())) {
        if (next.isOverlap()) {
          overlaps.add(next);
        }
      }
    }
    return overlaps;
  }

  private static Map<String, ZoneOffset> getAbbreviations(ZoneId id) {
    TimeZone zone = TimeZone.getTimeZone(id);
    Map<String, ZoneOffset> names = new HashMap<>();
    for (boolean daylight : zone.useDaylightTime() ? List.of(false, true) : List.of(false)) {
      names.put(
          zone.getDisplayName(daylight, TimeZone.SHORT, Locale.US),
          ZoneOffset.ofTotalSeconds(
              (zone.getRawOffset() + (daylight ? zone.getDSTSavings() : 0)) / 1000));
    }
    return names;
  }

  private static LocalDateTime toLocalDateTime(long localNanos) {
    return LocalDateTime.ofInstant(Instant.ofEpochSecond(0, localNanos), ZoneOffset.UTC);
  }
}
