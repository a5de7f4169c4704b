package io.inorder.tools.scan;

import java.util.List;

/** A possible pipeline. */
public sealed interface Candidate permits TableCandidate, WriterCandidate {
  int score();

  /** The contributions to the score, for display. */
  List<String> reasons();

  /** Paths or columns, in rank order; empty if none is known. */
  List<String> timestamps();

  /** Returns the lines of the pipeline, with the first of each alternative. */
  List<String> toSettings();
}
