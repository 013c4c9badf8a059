:- module(rrl_rule_files,
          [ read_rules/4                % +World, +File, +Text, -Reply
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, foldl/6, maplist/3, partition/4]).
:- use_module(library(lists), [append/2, append/3, member/2, memberchk/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../../runtime/declarations', [shape/3]).
:- use_module('../../runtime/goals', [conjunction/2, conjuncts/2]).
:- use_module('../../runtime/queries', [is_plain/2]).
:- use_module('../../runtime/schemas', [declared/4, is_strips/1]).
:- use_module('../clauses', [is_arithmetic/1, subgoal/3]).
:- use_module('../reading', [read_data_term/5]).
:- use_module(rule_checks, [check_definition/3, check_rule/4, complain/3, is_own/2, remark/4, unused/3]).

/** <module> Rule lists, as rrl prints them and as people write them

    1. launch(Task) if ready(Task), not late(Task), by least due(Task), then by greatest size(Task).

    late(Task) :- due(Task, Due), now(Now), Due < Now.

In arithmetic, due(Task) stands for the last argument of due/2. Reading calls nothing. A
_context_ is that of rule_checks.pl.
*/

%!  read_rules(+World, +File, +Text, -Reply) is det.
%   Reply is [Rules, Definitions, Warnings]. A rule is [Head, Goals, Keys, Names, Kind], where a key
%   is [Order, Goals, Expression]. A definition is [Head, Goals, Names]. Names has a [Name, Variable]
%   for each variable that has one. Kind is `plain` if the learner could have made these tests,
%   `query` if, besides, their order does not matter, and otherwise `other`.
%   @error The first mistake, with its line.

read_rules(World, File, Text, [Rules, Definitions, Warnings]) :-
    atom_concat(World, '_rules', Syntax),
    set_module(Syntax:base(World)),
    forall(member(op(Priority, Type, Name),
                  [ op(1150, xfx, if), op(900, fy, not), op(850, fx, then), op(800, xfx, by),
                    op(800, fx, by), op(700, fx, least), op(700, fx, greatest) ]),
           op(Priority, Type, Syntax:Name)),
    setup_call_cleanup(open_string(Text, In), entries(In, File, Syntax, Entries), close(In)),
    partition(is_definition(World, Entries), Entries, Clauses, Written),
    findall(Head, ( member(Clause-_, Clauses), parts(Clause, Head, _), callable(Head) ), Heads),
    findall(Name/Arity, ( member(Head, Heads), functor(Head, Name, Arity) ), Defined),
    maplist(definition(World, Defined), Clauses, Definitions),
    maplist(rule(World, Defined), Written, Rules),
    findall(Warning, (   member(Term-Where, Entries), parts(Term, Head, Body),
                         remark(in(World, Defined, Where), Head, Body, Warning)
                     ;   member(Clause-Where, Clauses), parts(Clause, Head, _), \+ is_called(Entries, Head),
                         unused(in(World, Defined, Where), Head, Warning)
                     ), Warnings).

% An entry is Term-at(Place, Names). The number before a rule reads as a term of its own.
entries(In, File, Syntax, Entries) :-
    read_data_term(In, File, [module(Syntax), variable_names(Names)], Term, Line),
    (   Term == end_of_file
    ->  Entries = []
    ;   ( integer(Term) ; subsumes_term((:- encoding(_)), Term) )
    ->  entries(In, File, Syntax, Entries)
    ;   Entries = [Term-at(File:Line, Names)|Rest],
        entries(In, File, Syntax, Rest)
    ).

parts(Term, Term, true) :- var(Term), !.
parts((Head :- Body), Head, Body) :- !.
parts(if(Head, Body), Head, Body) :- !.
parts((First, Rest), Head, (Key, Rest)) :- nonvar(First), First = by(Head, Order), !, Key = by(Order).
parts(by(Head, Order), Head, by(Order)) :- is_order(Order), !.
parts(Head, Head, true).

is_order(Order) :- nonvar(Order), ( Order = least(_) ; Order = greatest(_) ), !.

% A bare term that is no action is a fact only if something calls it: else it is a misspelt action.
is_definition(World, Entries, Term-_) :-
    parts(Term, Head, _),
    callable(Head),
    functor(Head, Name, Arity),
    \+ ( shape(Action, World, action), functor(Action, Name, Arity) ),
    ( Term = (_ :- _) -> true ; Term == Head, is_called(Entries, Head) ).

is_called(Entries, Head) :-
    functor(Head, Name, _),
    member(Term-_, Entries), parts(Term, _, Body), sub_term(Call, Body), callable(Call),
    functor(Call, Name, _),
    !.

definition(World, Defined, Clause-Where, [Head, Goals, Names]) :-
    parts(Clause, Head, Written),
    test(in(World, Defined, Where), test(Written), Expanded, Values, []),
    conjunction(Expanded, Body),
    check_definition(in(World, Defined, Where), Head, Body),
    conjuncts(Body, Goals),
    names(Where, Values, Names).

rule(World, Defined, Term-Where, [Head, Goals, Keys, Names, Kind]) :-
    Context = in(World, Defined, Where),
    parts(Term, Head, Body),
    conjuncts(Body, Parts),
    foldl(part(Context), Parts, Sorted, []),
    partition(is_key, Sorted, Orders, Written),
    (   append(Written, Orders, Ordered), Ordered == Sorted
    ->  true
    ;   complain(Context, "the tests of a rule come before its `by least` or `by greatest`", [])
    ),
    foldl(test(Context), Written, Expanded, Values, Later),
    foldl(key(Context), Orders, Keys, Later, []),
    append(Expanded, Goals),
    names(Where, Values, Names),
    Where = at(Place, Own),
    append(Own, Values, All),
    check_rule(in(World, Defined, at(Place, All)), Head, Goals, Keys),
    (   Keys == [], conjunction(Goals, Test), is_plain(World, Test),
        \+ ( subgoal(World, Test, Goal), is_delicate(Goal) )
    ->  (   ( is_strips(World) ; \+ ( subgoal(World, Test, Goal), declared(World, background, Goal, _) ) )
        ->  Kind = query
        ;   Kind = plain            % a background predicate may have a cut
        )
    ;   Kind = other
    ).

is_delicate(legal(_)).
is_delicate(Goal) :- is_arithmetic(Goal), arg(_, Goal, Side), compound(Side).

part(_, Part) --> { var(Part) }, !, [test(Part)].
part(Context, then(Part)) --> { subsumes_term(by(_), Part) }, !, part(Context, Part).
part(_, by(Order)) --> { is_order(Order) }, !, [key(Order)].
part(_, by(Test, Order)) --> { is_order(Order) }, !, [test(Test), key(Order)].
part(Context, Part) -->
    (   { Part = by(_), \+ is_own(Context, Part) }
    ->  { complain(Context, "after `by` comes `least` or `greatest`", []) }
    ;   [test(Part)]
    ).

is_key(key(_)).

names(at(_, Own), Values, Names) :- append(Own, Values, All), maplist(as_list, All, Names).

as_list(Name=Variable, [Name, Variable]).

with_negations(Goal, Goal) :- var(Goal), !.
with_negations(not(Written), \+ Goal) :- !, with_negations(Written, Goal).
with_negations(Written, Goal) :-
    Written =.. [Control|Parts],
    memberchk(Control, [',', ;, ->, \+]),
    !,
    maplist(with_negations, Parts, Goals),
    Goal =.. [Control|Goals].
with_negations(Goal, Goal).

% From here on, the list that is threaded through has a Name=Variable for each function's value.

test(Context, test(Written), Goals) --> { with_negations(Written, Goal) }, expanded(Context, Goal, Goals).

key(Context, key(Key), [Order, Goals, Value]) -->
    { Key =.. [Order, Expression] },
    value(Context, Expression, Value, Goals).

expanded(_, Goal, [Goal]) --> { var(Goal) }, !.
expanded(Context, Written, Goals) -->
    { Written =.. [Relation, Left, Right],
      ( is_arithmetic(Written) -> Side = value ; memberchk(Relation, [=, \=, ==, \==]), Side = side(Written) ) },
    !,
    call(Side, Context, Left, First, Before),
    call(Side, Context, Right, Second, After),
    { Goal =.. [Relation, First, Second], append([Before, After, [Goal]], Goals) }.
expanded(Context, Written, [Goal]) -->
    { Context = in(World, _, _), callable(Written), predicate_property(World:Written, meta_predicate(Modes)) },
    !,
    { Written =.. [Name|Parts], Modes =.. [_|Marks] },
    foldl(inner(Context), Marks, Parts, Arguments),
    { Goal =.. [Name|Arguments] }.
expanded(_, Goal, [Goal]) --> [].

inner(Context, 0, Part, Goal) --> !, expanded(Context, Part, Goals), { conjunction(Goals, Goal) }.
inner(_, _, Part, Part) --> [].

% Of a comparison of terms. A lone name is a function only beside a number, or another function.
side(Goal, Context, Term, Value, Goals) -->
    (   { compound(Term), Term =.. [Operator, _, _], memberchk(Operator, [+, *, mod]) }
    ->  { complain(Context, "~p compares terms: for numbers, write =:= or =\\=", [Goal]) }
    ;   { arg(_, Goal, Side), ( number(Side) ; compound(Side) ) }
    ->  argument(Context, Term, Value, Goals)
    ;   { Value = Term, Goals = [] }
    ).

% Goals give Value, an expression with no function but those of arithmetic.
value(_, Term, Term, []) --> { \+ callable(Term) }, !.
value(Context, Term, Value, Goals) -->
    (   { current_arithmetic_function(Term),
          ( is_basic(Term) -> true ; with_value(Term, _, Goal), \+ is_own(Context, Goal) ) }
    ->  { Term =.. [Name|Parts] },
        foldl(value(Context), Parts, Values, Lists),
        { Value =.. [Name|Values], append(Lists, Goals) }
    ;   function(Context, Term, Value, Goals)
    ).

is_basic(Term) :- functor(Term, Name, Arity), memberchk(Name/Arity, [min/2, max/2, abs/1]).

function(Context, Term, Value, Goals) -->
    { Term =.. [Name|Parts] },
    [Name=Value],
    foldl(argument(Context), Parts, Arguments, Lists),
    { Plain =.. [Name|Arguments], with_value(Plain, Value, Goal), append(Lists, Before),
      append(Before, [Goal], Goals) }.

% As in size(holds(Bag)). Any other compound, such as an action, is just a term.
argument(Context, Term, Argument, Goals) -->
    (   { Context = in(World, Defined, _),
          callable(Term),
          \+ shape(Term, World, action),
          \+ World:constant(_, Term),
          with_value(Term, _, Goal),
          functor(Goal, Name, Arity),
          ( declared(World, _, Goal, _) ; memberchk(Name/Arity, Defined) ) }
    ->  function(Context, Term, Argument, Goals)
    ;   { Argument = Term, Goals = [] }
    ).

with_value(Term, Value, Goal) :- Term =.. Parts, append(Parts, [Value], All), Goal =.. All.
