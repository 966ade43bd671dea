%{
package calc

type node struct {
	left, right *node
	value       int
}
%}

%union {
	node  *node
	list  []*node
	value int
}

%token <value> NUMBER
%type <node> sum
%type <list> list

%%

top: list
	{
		yylex.(*lexer).result = $1
	}

list: sum
	{
		$$ = nil
	}
| list ',' sum
	{
		$$ = append($1, $3)
	}

sum: NUMBER
	{
		$$ = &node{value: $1}
	}
| sum '+' NUMBER
	{
		yylex.(*lexer).trace += "+"
		$$ = $1
	}

%%

type lexer struct {
	text, trace string
	result []*node
}

func (l *lexer) Lex(value *yySymType) int {
	if l.text == "" {
		return 0
	}
	c := l.text[0]
	if l.text = l.text[1:]; c < '0' {
		return int(c)
	}
	value.value = int(c - '0')
	return NUMBER
}

func (l *lexer) Error(message string) { panic(message) }

func Parse(text string) int {
	l := &lexer{text: text}
	yyParse(l)
	return len(l.result)
}
