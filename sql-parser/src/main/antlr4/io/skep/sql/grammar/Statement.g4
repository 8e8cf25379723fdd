// Every statement but COPY and a SELECT of information_schema, in Hive's dialect. No rule is
// left-recursive, so that a long chain of operators makes a flat tree, and so that Expectations can
// walk the grammar.
grammar Statement;

options { caseInsensitive = true; }

// The :: of an expression in COPY INTO, which this grammar's own lexer never gives.
tokens { CAST_SIGN }

wholeStatement : statement ';'? EOF ;

wholeType : type EOF ;
wholeExpression : expression EOF ;

wholeQuery : query ';'? EOF ;

// Each label is an abstract method of StatementVisitor, which the server's Dispatch implements.
statement
  : 'CREATE' ('DATABASE' | 'SCHEMA') ifNotExists? name databaseClause*              # createDatabase
  | 'DROP' ('DATABASE' | 'SCHEMA') ifExists? name ('RESTRICT' | cascade='CASCADE')? # dropDatabase
  | 'CREATE' external='EXTERNAL'? 'TABLE' ifNotExists? name
    '(' tableElement (',' tableElement)* ')' tableClause*                           # createTable
  | 'CREATE' external='EXTERNAL'? 'TABLE' ifNotExists? name tableClause*
    'AS' 'SELECT'                                                                   # createTableAs
  | 'DROP' 'TABLE' ifExists? name purge='PURGE'?                                    # dropTable
  | 'UNDROP' 'TABLE' name dropId? ('AS' name)?                                      # undropTable
  | 'UNDROP' ('DATABASE' | 'SCHEMA') name dropId?                                   # undropDatabase
  | 'PURGE' 'DROPPED' 'TABLE' name (dropId | all='ALL')?                            # purgeDroppedTable
  | 'PURGE' 'DROPPED' ('DATABASE' | 'SCHEMA') name (dropId | all='ALL')?            # purgeDroppedDatabase
  | 'ALTER' 'TABLE' name 'ADD' tableConstraint                                      # addConstraint
  | 'ALTER' 'TABLE' name columnChange                                               # alterColumns
  | 'ALTER' 'TABLE' name layoutChange                                               # alterLayout
  | 'ALTER' 'TABLE' name 'RENAME' 'TO' name                                         # renameTable
  | 'ALTER' (table='TABLE' | 'DATABASE' | 'SCHEMA') name propertyChange             # alterProperties
  | 'COMMENT' 'ON' (table='TABLE' | onColumn='COLUMN' | 'DATABASE' | 'SCHEMA') name
    'IS' (string | 'NULL')                                                          # commentOn
  | 'TRUNCATE' 'TABLE'? name                                                        # truncateTable
  | 'ROLLBACK' 'TABLE' name 'TO'
    ('SNAPSHOT' (snapshot=string | INTEGER) | 'TIMESTAMP' time=string)              # rollbackTable
  | 'SHOW' 'SNAPSHOTS' ('IN' | 'FROM' | 'FOR' | 'ON')? 'TABLE'? name                # showSnapshots
  | 'ALTER' 'TABLE' name
    'DROP' ('CONSTRAINT' ifExists? identifier | 'PRIMARY' 'KEY')                    # dropConstraint
  | 'ALTER' 'TABLE' name ('PARTITION' '(' partitionValue (',' partitionValue)* ')')?
    'COMPACT' string                                                                # compact
  | 'SHOW' ('DATABASES' | 'SCHEMAS') (('IN' | 'FROM') identifier)? pattern?         # showDatabases
  | 'SHOW' 'TABLES' (('IN' | 'FROM') name)? pattern?                                # showTables
  | 'SHOW' 'CREATE' ('TABLE' | 'VIEW') name                                         # showCreateTable
  | ('DESCRIBE' | 'DESC') 'TABLE'? name                                             # describe
  | 'SHOW' 'SOURCES'                                                                # showSources
  | (verb='SHOW' | verb='WAIT' 'FOR' | verb='CANCEL' | verb='UNDO') 'LOAD' string   # loadCommand
  | 'CREATE' 'PIPE' ifNotExists? name ('EVERY' every=period)? ('SETTLE' settle=period)?
    'AS' 'COPY'                                                                     # createPipe
  | 'ALTER' 'PIPE' name verb=('PAUSE' | 'RESUME' | 'REFRESH')                       # alterPipe
  | 'DROP' 'PIPE' ifExists? name                                                    # dropPipe
  | 'SHOW' 'PIPES' (('IN' | 'FROM') name)? pattern?                                 # showPipes
  | job background?                                                                 # startJob
  | (verb='SHOW' | verb='WAIT' 'FOR' | verb='CANCEL') 'JOB' string                  # jobCommand
  | verb='GRANT' privilege (',' privilege)* 'ON' securable 'TO' principal
    ('WITH' option='GRANT' 'OPTION')?                                               # grant
  | verb='REVOKE' (option='GRANT' 'OPTION' 'FOR')? privilege (',' privilege)*
    'ON' securable 'FROM' principal                                                 # grant
  | verb='GRANT' 'ROLE'? identifier 'TO' principal ('WITH' option='ADMIN' 'OPTION')? # grantRole
  | verb='REVOKE' (option='ADMIN' 'OPTION' 'FOR')? 'ROLE'? identifier
    'FROM' principal                                                                # grantRole
  | (verb='CREATE' | verb='DROP') 'ROLE' identifier                                 # roleCommand
  | 'ALTER' (table='TABLE' | 'DATABASE' | 'SCHEMA') name 'SET' 'OWNER' principal    # setOwner
  | 'SHOW' ('GRANTS' | 'GRANT') ('FOR'? principal)? ('ON' securable)?               # showGrants
  | 'SHOW' 'ROLES'                                                                  # showRoles
  ;

// Where two alternatives fit, the first wins: ALTER c TYPE INT does not rename c to "type".
columnChange
  : 'ADD' ('COLUMN' | 'COLUMNS') ifNotExists?
    (newColumn (',' newColumn)* | '(' newColumn (',' newColumn)* ')')
  | 'DROP' ('COLUMN' | 'COLUMNS') ifExists?
    (dropped+=name (',' dropped+=name)* | '(' dropped+=name (',' dropped+=name)* ')')
    ('RESTRICT' | cascade='CASCADE')?
  | 'RENAME' 'COLUMN' target=name 'TO' newName=identifier
  | ('ALTER' | 'CHANGE' | 'MODIFY') 'COLUMN'? target=name (columnAction | column position?)
  ;

newColumn : (identifier '.')* column position? ;

position : 'FIRST' | 'AFTER' identifier ;

columnAction
  : ('SET' 'DATA')? 'TYPE' type ('COMMENT' string)? position?
  | 'COMMENT' string
  | position
  | (set='SET' | 'DROP') notNull='NOT' 'NULL'
  | set='SET' defaultValue='DEFAULT' sum
  | 'DROP' defaultValue='DEFAULT'
  ;

layoutChange
  : 'ADD' 'PARTITION' 'FIELD' added=transform ('AS' identifier)?
  | 'DROP' 'PARTITION' 'FIELD' dropped=transform
  | 'REPLACE' 'PARTITION' 'FIELD' dropped=transform 'WITH' added=transform ('AS' identifier)?
  | write='WRITE' distributed='DISTRIBUTED' 'BY' 'PARTITION' ('LOCALLY'? 'ORDERED' 'BY' sortOrder)?
  | write='WRITE' (locally='LOCALLY'? 'ORDERED' 'BY' sortOrder | 'UNORDERED')
  | 'LOCALSORT' 'BY' sortOrder
  | 'DROP' 'LOCALSORT'
  ;

sortOrder : sortField (',' sortField)* | '(' sortField (',' sortField)* ')' ;

sortField : transform ('ASC' | descending='DESC')? ('NULLS' (first='FIRST' | last='LAST'))? ;

propertyChange
  : 'SET' ('TBLPROPERTIES' | 'DBPROPERTIES' | 'PROPERTIES') properties
  | 'UNSET' ('TBLPROPERTIES' | 'DBPROPERTIES' | 'PROPERTIES') ifExists? '(' string (',' string)* ')'
  ;

// All that a SELECT of a table's rows can be.
query
  : 'SELECT' ('COUNT' '(' ('*' | INTEGER) ')' alias? | selected (',' selected)*) 'FROM' name
    ('LIMIT' (limit=INTEGER | 'ALL') | 'FETCH' 'FIRST' limit=INTEGER ('ROW' | 'ROWS') 'ONLY')?
  ;

selected : '*' | name alias? ;

alias : 'AS'? identifier ;

// The statements that may take long. JobParser makes a TableJob of each.
job
  : optimize | vacuum | validate | convert
  ;

optimize
  : 'OPTIMIZE' 'TABLE'? name
    ('REWRITE' (manifests='MANIFESTS' | all='ALL' | data='DATA' ('USING' 'BIN_PACK')?))?
    (('FOR' 'PARTITIONS' | 'WHERE') expression)?
    ('(' jobOption (',' jobOption)* ')')? dryRun?
  ;

jobOption : identifier '=' INTEGER ;

vacuum
  : 'VACUUM' 'TABLE'? name
    ( 'EXPIRE' 'SNAPSHOTS' olderThan? ('RETAIN_LAST' '='? retained=INTEGER)?
    | orphans='REMOVE' 'ORPHAN' 'FILES' olderThan?
    ) dryRun?
  ;

olderThan : 'OLDER_THAN' '='? 'TIMESTAMP'? string ;

validate
  : 'VALIDATE' 'TABLE' name
  | 'ALTER' 'TABLE' name 'VALIDATE' 'CONSTRAINT' constraint=identifier
  ;

convert : 'ALTER' 'TABLE' name 'CONVERT' 'TO' (iceberg='ICEBERG' | 'HIVE') dryRun? ;

dryRun : 'DRY' 'RUN' ;

background : 'NOWAIT' ;

privilege
  : 'ALL' 'PRIVILEGES'? | 'SELECT' | 'INSERT' | 'UPDATE' | 'DELETE' | 'ALTER' | 'DROP' | 'CREATE'
  | 'USAGE'
  ;

securable
  : 'SERVER'
  | (database='DATABASE' | database='SCHEMA') name
  | 'SOURCE' source=identifier
  | 'LOCATION' string
  | 'TABLE'? name
  ;

principal : (kind='USER' | kind='GROUP' | kind='ROLE')? (identifier | string) ;

period : INTEGER ('SECOND' | 'SECONDS' | minutes='MINUTE' | minutes='MINUTES') ;
dropId : 'ID' INTEGER ;

ifExists : 'IF' 'EXISTS' ;

ifNotExists : 'IF' 'NOT' 'EXISTS' ;

pattern : 'LIKE'? string ;

databaseClause
  : 'COMMENT' comment=string
  | 'LOCATION' location=string
  | 'MANAGEDLOCATION' managedLocation=string
  | 'WITH' ('DBPROPERTIES' | 'PROPERTIES') properties
  ;

tableClause
  : 'COMMENT' comment=string
  | ('PARTITIONED' | 'PARTITION') 'BY' 'SPEC'? '(' transform (',' transform)* ')'
  | ('WRITE' 'LOCALLY' 'ORDERED' | 'LOCALSORT') 'BY' sortOrder
  | ('USING' | 'STORED' 'BY') format=identifier
  | 'STORED' 'AS' fileFormat=identifier
  | 'LOCATION' location=string
  | 'TBLPROPERTIES' properties
  ;

transform : name | function=identifier '(' transformArgument (',' transformArgument)* ')' ;

transformArgument : name | INTEGER ;

properties : '(' (property (',' property)*)? ')' ;

property : key=string '=' (value=string | bare=(INTEGER | DECIMAL | 'TRUE' | 'FALSE')) ;

partitionValue : identifier '=' (string | INTEGER) ;

tableElement : tableConstraint | column ;

column : identifier type columnOption* ;

columnOption : columnConstraint | 'COMMENT' string | 'NULL' ;

columnConstraint
  : ('CONSTRAINT' identifier)?
    ( kind='NOT' 'NULL'
    | kind='PRIMARY' 'KEY'
    | kind='UNIQUE'
    | kind='CHECK' '(' expression ')'
    | kind='DEFAULT' sum
    | kind='REFERENCES' reference
    ) flag*
  ;

tableConstraint
  : ('CONSTRAINT' identifier)?
    ( kind='PRIMARY' 'KEY' columns
    | kind='UNIQUE' columns
    | kind='FOREIGN' 'KEY' columns 'REFERENCES' reference
    | kind='CHECK' '(' expression ')'
    | kind='NOT' 'NULL' columns
    | kind='DEFAULT' sum 'FOR' target=identifier
    ) flag*
  ;

reference : name columns? ;

columns : '(' identifier (',' identifier)* ')' ;

flag : 'ENABLE' | 'DISABLE' | 'NOT'? 'ENFORCED' | 'VALIDATE' | 'NOVALIDATE' | 'RELY' | 'NORELY' ;

type
  : ('ARRAY' | 'LIST') '<' type '>'                                                 # arrayType
  | 'MAP' '<' type ',' type '>'                                                     # mapType
  | 'STRUCT' '<' field (',' field)* '>'                                             # structType
  | identifier 'PRECISION'? ('(' INTEGER (',' INTEGER)? ')')?
    (zone=('WITH' | 'WITHOUT') 'LOCAL'? 'TIME' 'ZONE')?                             # simpleType
  ;

field : identifier ':'? type (required='NOT' 'NULL')? ('COMMENT' string)? ;

// The text of CHECK and DEFAULT constraints.

expression : conjunction ('OR' conjunction)* ;

conjunction : negation ('AND' negation)* ;

negation : ('NOT' | '!') negation | sum test? ;

test
  : operator=('=' | '==' | '<>' | '!=' | '<' | '<=' | '>' | '>=' | '<=>') sum       # comparison
  | not='NOT'? 'BETWEEN' sum 'AND' sum                                              # between
  | not='NOT'? 'IN' '(' expression (',' expression)* ')'                            # inList
  | not='NOT'? operator=('LIKE' | 'RLIKE' | 'REGEXP') sum ('ESCAPE' string)?        # like
  | 'IS' not='NOT'? value=('NULL' | 'TRUE' | 'FALSE' | 'UNKNOWN')                   # isValue
  | 'IS' not='NOT'? 'DISTINCT' 'FROM' sum                                           # isDistinct
  ;

sum : product (operators+=('+' | '-' | '||' | '&' | '|' | '^') product)* ;

product : signed (operators+=('*' | '/' | '%' | 'DIV') signed)* ;

signed : sign=('+' | '-' | '~') signed | primary selector* ;

selector : '.' identifier | '[' expression ']' | CAST_SIGN type ;

primary
  : value=('NULL' | 'TRUE' | 'FALSE')                                               # constant
  | value=(INTEGER | DECIMAL | SUFFIXED_NUMBER)                                     # number
  | string+                                                                         # text
  | 'INTERVAL' (string | INTEGER) identifier ('TO' identifier)?                     # interval
  | kind=('DATE' | 'TIME' | 'TIMESTAMP' | 'TIMESTAMPLOCALTZ') string                # typedText
  | 'CAST' '(' expression 'AS' type ')'                                             # cast
  | 'EXTRACT' '(' identifier 'FROM' expression ')'                                  # extract
  | 'CASE' subject=expression? when+ ('ELSE' otherwise=expression)? 'END'           # caseOf
  | identifier '(' (expression (',' expression)*)? ')'                              # call
  | identifier                                                                      # columnName
  | '(' expression ')'                                                              # parenthesized
  ;

when : 'WHEN' expression 'THEN' expression ;

name : identifier ('.' identifier)* ;

string : STRING | DOUBLE_QUOTED ;

identifier : WORD | BACKTICKED | DOUBLE_QUOTED | keyword ;

// Keywords that may also be names.
keyword
  : 'ADD' | 'ADMIN' | 'AFTER' | 'ALL' | 'ALTER' | 'ARRAY' | 'ASC' | 'BIN_PACK' | 'BY' | 'CANCEL'
  | 'CASCADE' | 'CAST' | 'CHANGE' | 'COLUMN' | 'COLUMNS' | 'COMMENT' | 'COMPACT' | 'CONVERT'
  | 'COPY' | 'COUNT' | 'DATA' | 'DATABASE' | 'DATABASES' | 'DATE' | 'DBPROPERTIES' | 'DEFAULT'
  | 'DELETE' | 'DESC' | 'DESCRIBE' | 'DISABLE' | 'DISTRIBUTED' | 'DIV' | 'DROP' | 'DROPPED' | 'DRY'
  | 'ENABLE' | 'END' | 'ENFORCED' | 'ESCAPE' | 'EVERY' | 'EXISTS' | 'EXPIRE' | 'EXTERNAL'
  | 'EXTRACT' | 'FETCH' | 'FIELD' | 'FILES' | 'FIRST' | 'GRANT' | 'GRANTS' | 'GROUP' | 'HIVE'
  | 'ICEBERG' | 'ID' | 'IF' | 'INSERT' | 'INTERVAL' | 'JOB' | 'KEY' | 'LAST' | 'LIMIT' | 'LIST'
  | 'LOAD' | 'LOCAL' | 'LOCALLY' | 'LOCALSORT' | 'LOCATION' | 'MANAGEDLOCATION' | 'MANIFESTS'
  | 'MAP' | 'MINUTE' | 'MINUTES' | 'MODIFY' | 'NORELY' | 'NOVALIDATE' | 'NOWAIT' | 'NULLS'
  | 'OLDER_THAN' | 'ON' | 'ONLY' | 'OPTIMIZE' | 'OPTION' | 'ORDERED' | 'ORPHAN' | 'OWNER'
  | 'PARTITION' | 'PARTITIONED' | 'PARTITIONS' | 'PAUSE' | 'PIPE' | 'PIPES' | 'PRECISION'
  | 'PRIVILEGES' | 'PROPERTIES' | 'PURGE' | 'REFRESH' | 'REGEXP' | 'RELY' | 'REMOVE' | 'RENAME'
  | 'REPLACE' | 'RESTRICT' | 'RESUME' | 'RETAIN_LAST' | 'REVOKE' | 'REWRITE' | 'RLIKE' | 'ROLE'
  | 'ROLES' | 'ROLLBACK' | 'ROW' | 'ROWS' | 'RUN' | 'SCHEMA' | 'SCHEMAS' | 'SECOND' | 'SECONDS'
  | 'SELECT' | 'SERVER' | 'SET' | 'SETTLE' | 'SHOW' | 'SNAPSHOT' | 'SNAPSHOTS' | 'SOURCE'
  | 'SOURCES' | 'SPEC' | 'STORED' | 'STRUCT' | 'TABLES' | 'TBLPROPERTIES' | 'TIME' | 'TIMESTAMP'
  | 'TIMESTAMPLOCALTZ' | 'TO' | 'TRUNCATE' | 'TYPE' | 'UNDO' | 'UNDROP' | 'UNKNOWN' | 'UNORDERED'
  | 'UNSET' | 'UPDATE' | 'USAGE' | 'USER' | 'USING' | 'VACUUM' | 'VALIDATE' | 'VIEW' | 'WAIT'
  | 'WHERE' | 'WITHOUT' | 'WRITE' | 'ZONE'
  ;

ID : 'ID' ;
INTEGER : DIGITS ;
DECIMAL : (DIGITS '.' DIGITS? | '.' DIGITS) EXPONENT? | DIGITS EXPONENT ;
SUFFIXED_NUMBER : (INTEGER | DECIMAL) ([YSLD] | 'BD') ;
WORD : [\p{L}_] [\p{L}\p{M}\p{N}_]* ;
BACKTICKED : '`' (~'`' | '``')* '`' ;
DOUBLE_QUOTED : '"' (~["\\] | '""' | '\\' .)* '"' ;
STRING : '\'' (~['\\] | '\'\'' | '\\' .)* '\'' ;

LINE_COMMENT : '--' ~[\r\n]* -> skip ;
BLOCK_COMMENT : '/*' .*? '*/' -> skip ;
SPACE : [\p{White_Space}\uFEFF]+ -> skip ;
UNCLOSED : ['"`] | '/*' ;
OTHER : . ;

fragment DIGITS : [0-9]+ ;
fragment EXPONENT : 'E' [+-]? DIGITS ;
