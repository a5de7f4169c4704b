package io.inorder.it.safety;

import static org.assertj.core.api.Assertions.assertThat;

import io.inorder.it.safety.SafetyCaseResults.StoredRow;
import java.util.List;
import java.util.Set;
import javax.security.auth.Subject;
import javax.security.auth.x500.X500Principal;
import org.junit.jupiter.api.Test;

/** A writer never runs without the scoped values that it reads. */
class ScopedValuesIT extends AbstractSafetyTest {
  ScopedValuesIT() {
    super("pipeline.carriedtenant.carry = io.inorder.it.safety.ScopedValuesIT$Routed#TENANT");
  }

  abstract static class Routed extends SafetyCase {
    static final ScopedValue<String> TENANT = ScopedValue.newInstance();

    abstract boolean hasTenant(int round);

    void write(List<Row> rows) {
      store(rows, TENANT.orElse("default"));
    }

    @Override
    Object callWriter(List<Row> rows, int round) {
      if (hasTenant(round)) {
        ScopedValue.where(TENANT, "t" + round).run(() -> write(rows));
      } else {
        write(rows);
      }
      return round;
    }
  }

  static final class TenantInEvenRounds extends Routed {
    @Override
    boolean hasTenant(int round) {
      return round % 2 == 0;
    }
  }

  @Test
  void passesThroughCallsWithBoundScopedValue() {
    assertContexts(TenantInEvenRounds.class, "default", "t2", "default", "t4");
    cases.assertEvenRoundsPassedThrough(
        TenantInEvenRounds.class, "thread-context", "$Routed#TENANT", "carry");
  }

  static final class CarriedTenant extends Routed {
    @Override
    boolean hasTenant(int round) {
      return round != 3;
    }
  }

  @Test
  void bindsCarriedScopedValuePerCall() {
    assertContexts(CarriedTenant.class, "t1", "t2", "default", "t4");
    assertThat(cases.getStoredRows(CarriedTenant.class))
        .filteredOn(row -> row.getRound() % 2 == 0)
        .hasSize(4)
        .allMatch(StoredRow::isDeferred);
  }

  static final class CurrentSubject extends SafetyCase {
    void write(List<Row> rows) {
      store(
          rows,
          Subject.current() == null
              ? "anonymous"
              : Subject.current().getPrincipals().iterator().next().getName());
    }

    @Override
    Object callWriter(List<Row> rows, int round) {
      var subject =
          new Subject(true, Set.of(new X500Principal("CN=u" + round)), Set.of(), Set.of());
      return Subject.callAs(
          subject,
          () -> {
            write(rows);
            return round;
          });
    }
  }

  @Test
  void passesThroughWriterThatReadsCurrentSubject() {
    assertContexts(CurrentSubject.class, "CN=u1", "CN=u2", "CN=u3", "CN=u4");
    cases.assertRefused(CurrentSubject.class, "thread-context", "$CurrentSubject");
  }

  static final class UnreadScopedValue extends SafetyCase {
    private static final ScopedValue<Integer> REQUEST = ScopedValue.newInstance();

    void write(List<Row> rows) {
      ScopedValue.where(Routed.TENANT, "own").run(() -> store(rows, Routed.TENANT.get()));
    }

    @Override
    Object callWriter(List<Row> rows, int round) {
      ScopedValue.where(REQUEST, round).run(() -> write(rows));
      return round;
    }
  }

  @Test
  void defersWriterThatReadsOnlyItsOwnBindings() {
    cases.assertDeferred(UnreadScopedValue.class);
  }
}
