% A goal may also be or(Formulas), and(Formulas), or a comparison of numbers and of value(Function).

unmet(Goal) :- goal(Goal), is_formula(Goal), \+ formula_holds(Goal).

is_formula(Goal) :- functor(Goal, Name, _), lists:memberchk(Name, [and, or, <, >, =<, >=, =:=, =\=]).

formula_holds(and(Parts)) :- !, forall(lists:member(Part, Parts), formula_holds(Part)).
formula_holds(or(Parts)) :- !, lists:member(Part, Parts), formula_holds(Part), !.
formula_holds(Goal) :- ( is_formula(Goal) -> formula_value(Goal, Test) ; Test = Goal ), call(Test).

formula_value(value(Function), Value) :- !, call(Function, Value).
formula_value(Term, Value) :-
    (   Term =.. [Name, Left, Right]
    ->  formula_value(Left, First), formula_value(Right, Second), Value =.. [Name, First, Second]
    ;   Value = Term
    ).
