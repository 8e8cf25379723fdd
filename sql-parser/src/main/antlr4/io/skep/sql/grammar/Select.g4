// PostgreSQL parses and runs a SELECT. The tokens here follow its rules, so that Skep can check and
// rename what a query names. The rules cover the common forms, and serve only to say what was
// expected at a place where PostgreSQL has found a syntax error.
grammar Select;

options { caseInsensitive = true; }

wholeQuery : query EOF ;

query
  : ('WITH' 'RECURSIVE'? namedQuery (',' namedQuery)*)?
    term (('UNION' | 'INTERSECT' | 'EXCEPT') ('ALL' | 'DISTINCT')? term)*
    orderBy? ('LIMIT' (expression | 'ALL') | 'OFFSET' expression)*
  ;

namedQuery : identifier identifiers? 'AS' '(' query ')' ;

term
  : 'SELECT' ('ALL' | 'DISTINCT' ('ON' '(' expressions ')')?)? (item (',' item)*)?
    ('FROM' relation (',' relation)*)? ('WHERE' expression)?
    ('GROUP' 'BY' expressions)? ('HAVING' expression)?
  | 'VALUES' expressions
  | 'TABLE' name
  | '(' query ')'
  ;

orderBy : 'ORDER' 'BY' sortKey (',' sortKey)* ;

sortKey : expression ('ASC' | 'DESC')? ('NULLS' identifier)? ;

item : '*' | expression ('AS'? identifier)? ;

relation : source (join source ('ON' expression | 'USING' identifiers) | 'CROSS' 'JOIN' source)* ;

join : ('INNER' | ('LEFT' | 'RIGHT' | 'FULL') 'OUTER'?)? 'JOIN' ;

source : 'LATERAL'? (name arguments? | '(' query ')') ('AS'? identifier identifiers?)? ;

expressions : expression (',' expression)* ;

expression : operand (operator operand | suffix)* ;

operator : OPERATOR | '*' | '+' | '-' | 'AND' | 'OR' | 'NOT'? ('LIKE' | 'ILIKE' | 'BETWEEN') | 'ESCAPE' ;

suffix
  : 'NOT'? 'IN' '(' (query | expressions) ')'
  | 'IS' 'NOT'? ('NULL' | 'TRUE' | 'FALSE' | 'DISTINCT' 'FROM' operand)
  | '::' type
  | '[' expression ']'
  ;

operand
  : ('NOT' | '+' | '-') operand
  | NUMBER | identifier? STRING | ESCAPED_STRING | DOLLAR_STRING | 'NULL' | 'TRUE' | 'FALSE'
  | name ('.' '*')?
  | (name | 'LEFT' | 'RIGHT' | 'ALL') arguments
    ('FILTER' '(' 'WHERE' expression ')')?
    ('OVER' '(' ('PARTITION' 'BY' expressions)? orderBy? ')')?
  | 'CAST' '(' expression 'AS' type ')'
  | 'CASE' expression? ('WHEN' expression 'THEN' expression)+ ('ELSE' expression)? 'END'
  | '(' (query | expressions) ')'
  ;

arguments : '(' ('*' | query | 'DISTINCT'? expressions orderBy?)? ')' ;

type : identifier ('(' expressions ')')? ;

identifiers : '(' identifier (',' identifier)* ')' ;

name : identifier ('.' identifier)* ;

identifier : WORD | DOUBLE_QUOTED | BACKTICKED ;

SEMICOLON : ';' ;
NUMBER : ([0-9]+ ('.' [0-9]*)? | '.' [0-9]+) ('E' [+-]? [0-9]+)? ;
ESCAPED_STRING : 'E\'' (~['\\] | '\'\'' | '\\' .)* '\'' ;
STRING : '\'' (~'\'' | '\'\'')* '\'' ;
DOLLAR_STRING : '$$' .*? '$$' ;
DOUBLE_QUOTED : '"' (~'"' | '""')* '"' ;
BACKTICKED : '`' (~'`' | '``')* '`' ;
WORD : [\p{L}_] [\p{L}\p{M}\p{N}_]* ;
OPERATOR : '<>' | '<=' | '>=' | '!=' | '||' | '->' '>'? | '~*' | '!~' '*'? | [<>=/%^~!@#&|?:] ;

LINE_COMMENT : '--' ~[\r\n]* -> skip ;
BLOCK_COMMENT : '/*' .*? '*/' -> skip ;
SPACE : [\p{White_Space}\uFEFF]+ -> skip ;
UNCLOSED : ['"`] | '/*' | '$$' ;
OTHER : . ;
