package io.skep.infoschema;

import static io.skep.core.Replica.table;
import static org.assertj.core.api.Assertions.assertThat;

import org.apache.hadoop.hive.metastore.api.CreateTableRequest;
import org.apache.hadoop.hive.metastore.api.SQLCheckConstraint;
import org.apache.hadoop.hive.metastore.api.SQLDefaultConstraint;
import org.apache.hadoop.hive.metastore.api.SQLForeignKey;
import org.apache.hadoop.hive.metastore.api.SQLNotNullConstraint;
import org.apache.hadoop.hive.metastore.api.SQLPrimaryKey;
import org.apache.hadoop.hive.metastore.api.SQLUniqueConstraint;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ConstraintViewsTest extends ViewTest {
  /** Both tables call their key "k", as Hive 4 allows. */
  @BeforeEach
  void createTables() {
    CreateTableRequest parent = new CreateTableRequest(table("parent", "a:int", "b:int"));
    parent.addToPrimaryKeys(new SQLPrimaryKey("sales", "parent", "b", 1, "k", false, false, true));
    parent.addToPrimaryKeys(new SQLPrimaryKey("sales", "parent", "a", 5, "k", false, false, true));
    metastore.create(parent);
    CreateTableRequest child =
        new CreateTableRequest(table("child", "x:int", "y:int", "my z:string", "abs:int"));
    child.addToForeignKeys(
        new SQLForeignKey(
            "sales", "parent", "b", "sales", "child", "x", 1, 0, 2, "fk", null, false, false,
            false));
    child.addToForeignKeys(
        new SQLForeignKey(
            "sales", "parent", "a", "sales", "child", "y", 2, 0, 2, "fk", null, false, false,
            false));
    child.addToUniqueConstraints(
        new SQLUniqueConstraint("hive", "sales", "child", "y", 1, "k", false, false, false));
    child.addToNotNullConstraints(
        new SQLNotNullConstraint("hive", "sales", "child", "my z", "nn", true, true, false));
    child.addToNotNullConstraints(
        new SQLNotNullConstraint("hive", "sales", "child", "x", "off", false, false, false));
    child.addToDefaultConstraints(
        new SQLDefaultConstraint("hive", "sales", "child", "y", "7", "d", true, false, false));
    child.addToCheckConstraints(
        new SQLCheckConstraint(
            "hive", "sales", "child", null, "abs(X) > 0 OR `my z` = 'y'", "c", true, false, false));
    metastore.create(child);
  }

  @Test
  void everyKindButDefaultIsListed() {
    assertThat(
            rows(
                "table_name, constraint_name, constraint_type, enforced, nulls_distinct, rely, validate",
                "table_constraints"))
        .containsExactlyInAnyOrder(
            "parent|k|PRIMARY KEY|NO|-|YES|NO",
            "child|k|UNIQUE|NO|YES|NO|NO",
            "child|fk|FOREIGN KEY|NO|-|NO|NO",
            "child|nn|CHECK|YES|-|NO|YES",
            "child|off|CHECK|NO|-|NO|NO",
            "child|c|CHECK|YES|-|NO|NO");
    assertThat(rows("constraint_name, check_clause", "check_constraints"))
        .containsExactlyInAnyOrder(
            "nn|`my z` IS NOT NULL", "off|x IS NOT NULL", "c|abs(X) > 0 OR `my z` = 'y'");
    assertThat(
            rows(
                "column_name, is_nullable, column_default",
                "columns WHERE table_name = 'child' ORDER BY ordinal_position"))
        .containsExactly("x|YES|-", "y|YES|7", "my z|NO|-", "abs|YES|-");
  }

  @Test
  void foreignKeyPairsItsColumnsWithItsParents() {
    assertThat(
            rows(
                "table_name, constraint_name, column_name, ordinal_position, position_in_unique_constraint",
                "key_column_usage"))
        .containsExactlyInAnyOrder(
            "parent|k|b|1|-",
            "parent|k|a|2|-",
            "child|k|y|1|-",
            "child|fk|x|1|1",
            "child|fk|y|2|2");
    assertThat(
            rows(
                "table_name, unique_table_name, unique_constraint_name, update_rule, delete_rule",
                "referential_constraints"))
        .containsExactly("child|parent|k|NO ACTION|SET NULL");
  }

  @Test
  void usedColumnsAreThoseReferencedOrNamed() {
    assertThat(
            rows(
                "constraint_name, table_name, column_name",
                "constraint_column_usage WHERE constraint_table_name = 'child'"))
        .containsExactlyInAnyOrder(
            "fk|parent|a",
            "fk|parent|b",
            "k|child|y",
            "nn|child|my z",
            "off|child|x",
            "c|child|x",
            "c|child|my z");
  }
}
