package io.skep.server;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.ArchRule;
import io.skep.core.Metastore;
import io.skep.core.hiveserver.objects.RemoteDatabases;
import io.skep.core.model.Settings;
import io.skep.core.operations.AlterTable;
import io.skep.core.postgres.Postgres;
import io.skep.core.postgres.Query;
import io.skep.core.postgres.Transaction;
import io.skep.server.thrift.handler.Handlers;
import io.skep.server.thrift.handler.RuleBreaker;
import java.lang.reflect.Field;
import java.sql.Wrapper;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the code to its layers. Maven does that for modules, and this for packages and classes. */
class ArchitectureTest {
  private static final JavaClasses SKEP =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("io.skep");

  private static final JavaClasses BROKEN =
      new ClassFileImporter().importClasses(RuleBreaker.class, AlterTable.class);

  /** The classes that wire others together: the server, its commands and each module's entry. */
  private static final String ROOTS =
      ".*\\.(Metastore|SkepServer|Handlers|SqlExecutor|cli\\.\\w+Command|IcebergTables|RestCatalog|Loads|TableJobs|JobParser|Transfer)(\\$.*)?";

  @Test
  void packagesFormNoCycle() {
    slices().matching("io.skep.(**)").should().beFreeOfCycles().check(SKEP);
  }

  @Test
  void foundationsKnowNoSubject() {
    String[] foundations = {
      "..core.model",
      "..core.memory",
      "..core.postgres",
      "..core.jobs",
      "..core.event",
      "..core.filter",
      "..core.storage"
    };
    classes()
        .that()
        .resideInAnyPackage(foundations)
        .should()
        .onlyDependOnClassesThat(
            resideInAnyPackage(foundations)
                .or(resideInAnyPackage("io.skep.schema", "io.skep.common"))
                .or(resideOutsideOfPackage("io.skep..")))
        .check(SKEP);
  }

  @Test
  void noSubjectKnowsTheCallsAboveIt() {
    noClasses()
        .that()
        .resideInAPackage("io.skep.core.*..")
        .and()
        .resideOutsideOfPackages("..operations", "..acid.service")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.skep.core", "..operations", "..acid.service")
        .check(SKEP);
  }

  @Test
  void onlyCompositionRootsUseTheMetastore() {
    holdsAndCanFail(
        noClasses()
            .that()
            .haveNameNotMatching(ROOTS)
            .should()
            .dependOnClassesThat()
            .belongToAnyOf(Metastore.class));
  }

  /** A root that kept it could look a service up in any call. */
  @Test
  void noClassKeepsTheMetastore() {
    holdsAndCanFail(noFields().should().haveRawType(Metastore.class));
  }

  /** A record has an accessor for each of its needs, which is not there for its users. */
  @Test
  void noClassHandsOutTheServicesThatItUses() {
    Set<String> services =
        Stream.of(Metastore.class.getFields())
            .map(Field::getType)
            .filter(type -> type != Settings.class)
            .map(Class::getName)
            .collect(toSet());
    holdsAndCanFail(
        noClasses()
            .should()
            .callMethodWhere(
                describe(
                    "it takes a service from another record",
                    call ->
                        call.getTargetOwner().isRecord()
                            && !call.getOriginOwner()
                                .getName()
                                .startsWith(call.getTargetOwner().getName())
                            && services.contains(call.getTarget().getRawReturnType().getName()))));
  }

  /**
   * Exempt are the plumbing of connections and of jobs, the layer that queries the views, and the
   * listed classes.
   */
  @Test
  void onlyStoresHoldSql() {
    holdsAndCanFail(
        noClasses()
            .that()
            .haveNameNotMatching(".*Store(\\$.*)?")
            .and()
            .resideOutsideOfPackages("..core.postgres", "..core.jobs", "io.skep.infoschema..")
            .should()
            .callMethodWhere(target(name("query")).and(target(owner(type(Transaction.class))))));
  }

  /** The doctor examines PostgreSQL itself, and a remote database is not Skep's. */
  @Test
  void onlyThePlumbingUsesJdbc() {
    holdsAndCanFail(
        noClasses()
            .that()
            .resideOutsideOfPackages(
                "..core.postgres", "io.skep.schema..", "..infoschema.query", "..server.doctor")
            .and()
            .doNotBelongToAnyOf(RemoteDatabases.class)
            .should()
            .dependOnClassesThat()
            .areAssignableTo(Wrapper.class));
  }

  @Test
  void handlersStatementsAndRoutesStayAwayFromTheDatabase() {
    holdsAndCanFail(
        noClasses()
            .that()
            .resideInAnyPackage("..server.thrift..", "..server.statement", "..server.http")
            .and()
            .doNotBelongToAnyOf(Handlers.class)
            .should()
            .dependOnClassesThat()
            .belongToAnyOf(Postgres.class, Transaction.class, Query.class));
  }

  /** Hive's jar comes without its dependencies, which the tests' class path may happen to have. */
  @Test
  void onlyHiveClassesThatNeedNoOtherLibraryAreUsed() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "org\\.apache\\.hadoop\\.hive\\.(?!metastore\\.(api\\.|conf\\.MetastoreConf\\$ConfVars|utils\\.MetastoreVersionInfo)).*")
        .check(SKEP);
  }

  @Test
  void coreOpensNoPort() {
    noClasses()
        .that()
        .resideInAPackage("io.skep.core..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(".*(ServerSocket|TSocket).*|org\\.eclipse\\.jetty\\..*")
        .check(SKEP);
  }

  private static void holdsAndCanFail(ArchRule rule) {
    rule.check(SKEP);
    assertThat(rule.evaluate(BROKEN).getFailureReport().getDetails())
        .anyMatch(violation -> violation.contains("RuleBreaker"));
  }
}
