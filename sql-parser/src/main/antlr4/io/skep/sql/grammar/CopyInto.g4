// COPY INTO, in Dremio's dialect, and the other statements that read a source. Strings are standard
// SQL's, in which a backslash is data.
grammar CopyInto;

options { caseInsensitive = true; }

// The parenthesis that opens the options after a WHERE, which CopyInto tells from a function's.
tokens { OPTIONS_AFTER_WHERE }

copy
  : 'COPY' 'INTO' name version? columns? 'FROM' (location=string | '(' select ')') reading ';'? EOF
  ;

retry : WORD 'LOAD' string ('(' option (',' option)* ')')? ';'? EOF ;

// LIST or DESCRIBE.
look : WORD location=string reading ';'? EOF ;

// A preview, or the end of a CREATE TABLE ... AS.
query
  : 'SELECT' item (',' item)* 'FROM' location=string reading
    where? ('LIMIT' limit=INTEGER)? reading ';'? EOF
  ;

reading
  : ('FILES' '(' files+=string (',' files+=string)* ')' | 'REGEX' regex=string)?
    ('FILE_FORMAT' format=string)?
    (('(' | OPTIONS_AFTER_WHERE) option (',' option)* ')')?
  ;

where : 'WHERE' condition ;
condition : (~('(' | ')' | ';' | 'LIMIT' | 'FILE_FORMAT' | OPTIONS_AFTER_WHERE | UNCLOSED) | group)+ ;

columns : '(' identifier (',' identifier)* ')' ;
option : identifier (literal | list='(' literal (',' literal)* ')')? ;

// An item or a condition is at first any text, and is then parsed on its own: as a wholeItem, or
// else as an expression of Statement.g4. The version and the clause are parsed only to be refused.
select : 'SELECT' item (',' item)* 'FROM' location=string (where limited? | clause)? ;
item : ('::' WORD angled | ~('(' | ')' | ',' | ';' | 'FROM' | UNCLOSED) | group)+ ;
limited : 'LIMIT' clause ;
clause : (~('(' | ')' | ';' | 'WHERE' | UNCLOSED) | group)+ ;
group : '(' (~('(' | ')' | ';' | UNCLOSED) | group)* ')' ;
version : 'AT' kind=identifier (identifier | string) ;

wholeItem : (star='*' | value ('AS' alias=identifier)?) EOF ;
value : operand ('::' type)* ;

operand
  : NUMBERED                                              # numbered
  | ('METADATA$FILENAME' | 'INPUT_FILE_NAME' '(' ')')     # fileName
  | 'NULL'                                                # nullValue
  | literal                                               # constant
  | 'CAST' '(' value 'AS' type ')'                        # converted
  | '(' value ')'                                         # grouped
  | type string                                           # typedConstant
  | identifier                                            # named
  ;

// Only where a type ends: Statement.g4 reads it.
type : WORD typePart* ;
typePart : identifier | ':' | 'NULL' | '(' INTEGER (',' INTEGER)? ')' | angled ;
angled : '<' (typePart | ',')+ '>' ;

literal : string | number | truth=('TRUE' | 'FALSE') ;
number : ('+' | '-')? (INTEGER | DECIMAL) ;
name : identifier ('.' identifier)* ;
string : STRING ;

identifier
  : WORD | QUOTED | 'AT' | 'CAST' | 'COPY' | 'FILES' | 'FILE_FORMAT' | 'INPUT_FILE_NAME' | 'LIMIT'
  | 'LOAD' | 'REGEX' | 'WHERE'
  ;

NUMBERED : '$' DIGITS ;
METADATA : 'METADATA$' [A-Z_]+ ;
INTEGER : DIGITS ;
DECIMAL : (DIGITS '.' DIGITS? | '.' DIGITS) EXPONENT? | DIGITS EXPONENT ;
WORD : [\p{L}_] [\p{L}\p{M}\p{N}_]* ;
QUOTED : '`' (~'`' | '``')* '`' | '"' (~'"' | '""')* '"' ;
STRING : '\'' (~'\'' | '\'\'')* '\'' ;
LINE_COMMENT : '--' ~[\r\n]* -> skip ;
BLOCK_COMMENT : '/*' .*? '*/' -> skip ;
SPACE : [\p{White_Space}\uFEFF]+ -> skip ;
UNCLOSED : ['"`] | '/*' ;
OTHER : . ;

fragment DIGITS : [0-9]+ ;
fragment EXPONENT : 'E' [+-]? DIGITS ;
