:- module(rrl_clauses,
          [ own_clause/4,               % +World, ?Head, -Body, -Clause
            calls/4,                    % +World, ?Head, -Clause, -Goal
            subgoal/3,                  % +World, +Body, -Goal
            reached/3,                  % +World, +Roots, -Reached
            is_arithmetic/1,            % +Goal
            draws/2                     % +World, +Goal
          ]).
:- use_module(library(lists), [append/3, memberchk/2]).
:- use_module(library(occurs), [sub_term/2]).

/** <module> Which of a world's predicates call which
*/

%!  reached(+World, +Roots, -Reached) is det.
%   Reached has each Name/Arity that the predicates Roots may call, and Roots themselves.

reached(World, Roots, Reached) :- reached(Roots, World, [], Reached).

reached([], _, Seen, Seen).
reached([Name/Arity|Queue], World, Seen, Reached) :-
    (   memberchk(Name/Arity, Seen)
    ->  reached(Queue, World, Seen, Reached)
    ;   functor(Head, Name, Arity),
        findall(N/A, ( calls(World, Head, _, Goal), functor(Goal, N, A) ), Called),
        append(Called, Queue, Next),
        reached(Next, World, [Name/Arity|Seen], Reached)
    ).

%!  is_arithmetic(+Goal) is semidet.
%   Goal evaluates numbers: it compares them, or it is is/2.

is_arithmetic(Goal) :- Goal =.. [Relation, _, _], memberchk(Relation, [is, <, >, =<, >=, =:=, =\=]).

%!  draws(+World, +Goal) is semidet.
%   Goal itself draws a random number.

draws(World, Goal) :- predicate_property(World:Goal, implementation_module(random)), !.
draws(_, Goal) :-
    is_arithmetic(Goal),
    sub_term(Term, Goal),
    ( Term == random_float ; subsumes_term(random(_), Term) ),
    !.

%!  own_clause(+World, ?Head, -Body, -Clause) is nondet.
%   Clause is written in one of World's files.

own_clause(World, Head, Body, Clause) :-
    current_predicate(_, World:Head),
    predicate_property(World:Head, implementation_module(World)),
    predicate_property(World:Head, file(_)),
    clause(World:Head, Body, Clause).

%!  calls(+World, ?Head, -Clause, -Goal) is nondet.
%   The Clause of Head has Goal in its body, at any depth.

calls(World, Head, Clause, Goal) :-
    own_clause(World, Head, Body, Clause),
    subgoal(World, Body, Goal).

%!  subgoal(+World, +Body, -Goal) is nondet.
%   Goal is Body, or is called by it, at any depth.

subgoal(World, Body, Goal) :-
    callable(Body),
    Body \= _:_,
    (   Goal = Body
    ;   predicate_property(World:Body, meta_predicate(Modes)),
        arg(N, Modes, Mode),
        arg(N, Body, Argument),
        called(Mode, Argument, Inner),
        subgoal(World, Inner, Goal)
    ).

called(^, Argument, Goal) :-
    ( nonvar(Argument), Argument = _^Inner -> called(^, Inner, Goal) ; Goal = Argument ).
called(Extra, Closure, Goal) :-
    integer(Extra),
    callable(Closure),
    Closure \= _:_,
    Closure \= _>>_,
    Closure =.. Parts,
    length(More, Extra),
    append(Parts, More, All),
    Goal =.. All.
