:- module(rrl_clauses,
          [ own_clause/4,               % +World, ?Head, -Body, -Clause
            calls/4,                    % +World, ?Head, -Clause, -Goal
            subgoal/3,                  % +World, +Body, -Goal
            reached/3,                  % +World, +Roots, -Reached
            named_atoms/2,              % +World, -Atoms
            ignores_order/1,            % +World
            is_arithmetic/1,            % +Goal
            draws/2                     % +World, +Goal
          ]).
:- use_module(library(lists), [append/3, member/2, memberchk/2]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module('../runtime/declarations', [declaration/3]).
:- use_module('../runtime/schemas', [declared/4, is_strips/1]).

/** <module> Which of a world's predicates call which
*/

:- table named_atoms/2, ignores_order/1.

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

%!  named_atoms(+World, -Atoms) is det.
%   Atoms are those that World's rules name, and the names of its fluents, sorted.

named_atoms(World, Atoms) :-
    findall(Atom, ( rule_clause(World, [legal/1, effect/3, effect/4, constant/2], Head, Body),
                    sub_term(Atom, Head-Body), atom(Atom)
                  ; declaration(World, fluent, Fluent), functor(Fluent, Atom, _)
                  ), Found),
    sort(Found, Atoms).

% A clause that the goal, the background or one of Roots may run.
rule_clause(World, Roots, Head, Body) :-
    findall(Name/Arity, ( declaration(World, background, Goal), functor(Goal, Name, Arity) ), Background),
    append(Roots, [terminal/0|Background], All),
    reached(World, All, Predicates),
    member(Name/Arity, Predicates),
    functor(Head, Name, Arity),
    own_clause(World, Head, Body, _).

%!  ignores_order(+World) is semidet.
%   World is STRIPS, and its background is pure logic, so the order of facts changes no answer.

ignores_order(World) :-
    is_strips(World),
    forall(( rule_clause(World, [], _, Body), subgoal(World, Body, Goal) ), is_pure(World, Goal)),
    forall(rule_clause(World, [], _, Body), \+ ( sub_term(Term, Body), is_foreign(Term) )).

is_pure(World, Goal) :-
    (   declared(World, fluent, Goal, _)
    ;   current_predicate(_, World:Goal), predicate_property(World:Goal, implementation_module(World))
    ;   functor(Goal, Name, Arity),
        memberchk(Name/Arity, [true/0, (',')/2, (;)/2, (\+)/1, (=)/2, (==)/2, (\==)/2])
    ),
    !.

is_foreign(Term) :- subsumes_term(_:_, Term), \+ subsumes_term(lists:memberchk(_, _), Term).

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
