package io.skep.server.statement;

/** The statement classes, one for each topic. */
record Topics(
    GrantStatements grants,
    DatabaseStatements databases,
    TableStatements tables,
    ColumnStatements columns,
    AlterStatements alters,
    SnapshotStatements snapshots,
    ConstraintStatements constraints,
    UndropStatements undrops,
    CompactStatement compactions,
    ShowStatements show,
    PipeStatements pipes,
    LoadStatements loads) {}
