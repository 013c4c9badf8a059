:- module(rrl_concepts,
          [ number_of/3,                % ?Object, :Goal, -Count
            total_of/4,                 % ?Value, ?Object, :Goal, -Total
            least_of/3,                 % ?Value, :Goal, -Least
            greatest_of/3,              % ?Value, :Goal, -Greatest
            steps_from/4,               % :Source, :Link, ?Object, -Steps
            steps_from/5,               % :Source, :Link, :Through, ?Object, -Steps
            steps_to/4,                 % :Target, :Link, ?Object, -Steps
            steps_to/5,                 % :Target, :Link, :Through, ?Object, -Steps
            cost_from/4,                % :Source, :Link, ?Object, -Cost
            cost_to/4,                  % :Target, :Link, ?Object, -Cost
            longest_path/4,             % :Link, :Weight, +Object, -Length
            agree_below/3,              % :Link, :Other, +Object
            ranked_by/1,                % +Keys
            toward/5,                   % :Link, +From, +To, ?Place, :Goal
            steps_toward/6              % :Link, +From, +To, ?Place, :Goal, -Steps
          ]).
:- use_module(library(apply), [foldl/4, include/3]).
:- use_module(library(heaps), [add_to_heap/4, get_from_heap/4, list_to_heap/2]).
:- use_module(library(lists), [max_list/2, member/2, memberchk/2, min_list/2]).
:- use_module(library(ordsets), [ord_memberchk/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(state, [remembered/2]).
:- set_prolog_flag(optimise, true).

/** <module> What derived features are defined with, in any world

A Source, Target or Through is a predicate of one object. A Link is one of two, and for a
cost it has the cost of the step as a third argument.
*/

:- meta_predicate
    number_of(?, 0, -), total_of(?, ?, 0, -), least_of(?, 0, -), greatest_of(?, 0, -),
    steps_from(1, 2, ?, -), steps_from(1, 2, 1, ?, -), steps_to(1, 2, ?, -), steps_to(1, 2, 1, ?, -),
    cost_from(1, 3, ?, -), cost_to(1, 3, ?, -), longest_path(2, 2, +, -), agree_below(2, 2, +),
    toward(2, +, +, ?, 0), steps_toward(2, +, +, ?, 0, -).

%!  number_of(?Object, :Goal, -Count) is det.
%!  total_of(?Value, ?Object, :Goal, -Total) is det.
%!  least_of(?Value, :Goal, -Least) is det.
%!  greatest_of(?Value, :Goal, -Greatest) is det.
%   Over the distinct solutions of Goal. The least of none is 1.0e30, and the greatest is
%   -1.0e30: as with infinity, but safe in arithmetic.

number_of(Object, Goal, Count) :-
    findall(Object, Goal, Found),
    sort(Found, Objects),
    length(Objects, Count).

total_of(Value, Object, Goal, Total) :-
    findall(Object-Value, Goal, Found),
    sort(Found, Pairs),
    foldl(add_value, Pairs, 0, Total).

add_value(_-Value, Sum0, Sum) :- Sum is Sum0 + Value.

least_of(Value, Goal, Least) :- remembered(extremes(Value, Goal), Least-_).
greatest_of(Value, Goal, Greatest) :- remembered(extremes(Value, Goal), _-Greatest).

extremes(Value, Goal, Least-Greatest) :-
    findall(Value, Goal, Values),
    (   Values == []
    ->  Least = 1.0e30, Greatest = -1.0e30
    ;   min_list(Values, Least), max_list(Values, Greatest)
    ).

%!  steps_from(:Source, :Link, ?Object, -Steps) is nondet.
%!  steps_from(:Source, :Link, :Through, ?Object, -Steps) is nondet.
%!  steps_to(:Target, :Link, ?Object, -Steps) is nondet.
%!  steps_to(:Target, :Link, :Through, ?Object, -Steps) is nondet.
%   The fewest Steps along Link from a Source to Object, or from Object to a Target. Every
%   object on the way, but that source or target, must be Through. Fails if there is no way.

steps_from(Source, Link, Object, Steps) :- steps_from(Source, Link, anything, Object, Steps).
steps_to(Target, Link, Object, Steps) :- steps_to(Target, Link, anything, Object, Steps).

steps_from(Source, Link, Through, Object, Steps) :-
    remembered(spread(Source, Link, Through), Found),
    lookup(Found, Object, Steps).

steps_to(Target, Link, Through, Object, Steps) :-
    steps_from(Target, backwards(Link), Through, Object, Steps).

anything(_).

backwards(Link, To, From) :- call(Link, From, To).
backwards(Link, To, From, Cost) :- call(Link, From, To, Cost).

lookup(Found, Object, Value) :-
    ( ground(Object) -> trie_lookup(Found, Object, Value) ; trie_gen(Found, Object, Value) ).

spread(Source, Link, Through, Found) :-
    trie_new(Found),
    findall(Object, ( call(Source, Object), trie_insert(Found, Object, 0) ), Sources),
    spread(Sources, 1, Link, Through, Found).

spread([], _, _, _, _) :- !.
spread(Front, Steps, Link, Through, Found) :-
    findall(Next, ( member(Object, Front), call(Link, Object, Next), \+ trie_lookup(Found, Next, _),
                    \+ \+ call(Through, Next), trie_insert(Found, Next, Steps) ), Further),
    More is Steps + 1,
    spread(Further, More, Link, Through, Found).

%!  cost_from(:Source, :Link, ?Object, -Cost) is nondet.
%!  cost_to(:Target, :Link, ?Object, -Cost) is nondet.
%   The same for the cheapest way, by Dijkstra's method.

cost_from(Source, Link, Object, Cost) :-
    remembered(cheapest(Source, Link), Found),
    lookup(Found, Object, Cost).

cost_to(Target, Link, Object, Cost) :- cost_from(Target, backwards(Link), Object, Cost).

cheapest(Source, Link, Found) :-
    trie_new(Found),
    findall(0-Object, call(Source, Object), Sources),
    list_to_heap(Sources, Heap),
    settle(Heap, Link, Found).

settle(Heap0, Link, Found) :-
    (   get_from_heap(Heap0, Cost, Object, Heap1)
    ->  findall(Sum-Next, ( \+ trie_lookup(Found, Object, _), trie_insert(Found, Object, Cost),
                            call(Link, Object, Next, Step), \+ trie_lookup(Found, Next, _),
                            Sum is Cost + Step ), Pairs),
        foldl(queued, Pairs, Heap1, Heap),
        settle(Heap, Link, Found)
    ;   true
    ).

queued(Cost-Object, Heap0, Heap) :- add_to_heap(Heap0, Cost, Object, Heap).

%!  longest_path(:Link, :Weight, +Object, -Length) is semidet.
%   Length is the greatest total Weight of the objects on a path from Object. One with no
%   weight adds nothing. Fails if a path goes round in a circle.

longest_path(Link, Weight, Object, Length) :-
    remembered(nothing_yet(longest(Link, Weight)), Found),
    longest(Link, Weight, Found, Object, Longest),
    Longest \== circle,
    Length = Longest.

nothing_yet(_, Found) :- trie_new(Found).

longest(Link, Weight, Found, Object, Length) :-
    (   trie_lookup(Found, Object, Known)
    ->  Length = Known
    ;   trie_insert(Found, Object, circle),
        findall(Rest, ( call(Link, Object, Next), longest(Link, Weight, Found, Next, Rest) ), Rests),
        (   memberchk(circle, Rests)
        ->  Length = circle
        ;   ( call(Weight, Object, Own) -> true ; Own = 0 ),
            max_list([0|Rests], Longest),
            Length is Own + Longest,
            trie_update(Found, Object, Length)
        )
    ).

%!  agree_below(:Link, :Other, +Object) is semidet.
%   Wherever Other leads on from Object, Link leads to just the same objects; and so for each
%   object that Link leads to, all the way down. A tower that is built as in its goal agrees so.

agree_below(Link, Other, Object) :-
    remembered(nothing_yet(agree(Link, Other)), Found),
    agrees(Link, Other, Found, Object).

agrees(Link, Other, Found, Object) :-
    (   trie_lookup(Found, Object, Known)
    ->  Known == true
    ;   trie_insert(Found, Object, false),      % so a circle does not agree
        successors(Link, Object, Nexts),
        successors(Other, Object, Wanted),
        ( Wanted == [] -> true ; Wanted == Nexts ),
        forall(member(Next, Nexts), agrees(Link, Other, Found, Next)),
        trie_update(Found, Object, true)
    ).

successors(Link, Object, Nexts) :- findall(Next, call(Link, Object, Next), Found), sort(Found, Nexts).

%!  ranked_by(+Keys) is det.
%   The last goal of a rule that ranks its actions; see choice.pl.

ranked_by(_).

%!  toward(:Link, +From, +To, ?Place, :Goal) is semidet.
%!  steps_toward(:Link, +From, +To, ?Place, :Goal, -Steps) is semidet.
%   The step along Link begins a shortest way, of so many Steps, to another Place where Goal holds.

toward(Link, From, To, Place, Goal) :- steps_toward(Link, From, To, Place, Goal, _).

steps_toward(Link, From, To, Place, Goal, Steps) :-
    remembered(first_steps(Link, From, Place, Goal), Steps-Firsts),
    memberchk(To, Firsts).

% Where such places are many, one is near, and it is quicker to test each place on the way.
first_steps(Link, From, Place, Goal, Steps-Firsts) :-
    findall(Place, limit(200, ( Goal, Place \== From )), Found),
    sort(Found, Places),
    ( length(Found, 200) -> Test = holds_at(Place, Goal) ; Test = among(Places) ),
    trie_new(Seen),
    trie_insert(Seen, From),
    ( Places \== [], outward([From], Link, Test, Seen, Steps, Firsts) -> true ; Firsts = [] ),
    trie_destroy(Seen).

holds_at(Place, Goal, Here) :- \+ \+ ( Place = Here, Goal ).
among(Places, Here) :- ord_memberchk(Here, Places).

% Firsts are those, one step beyond Front, that are on a shortest way.
outward(Front, Link, Test, Seen, Steps, Firsts) :-
    findall(Next, ( member(Here, Front), call(Link, Here, Next), trie_insert(Seen, Next) ), Nexts),
    Nexts \== [],
    include(Test, Nexts, Reached),
    (   Reached \== []
    ->  Steps = 1, Firsts = Reached
    ;   outward(Nexts, Link, Test, Seen, Further, Seconds),
        Steps is Further + 1,
        findall(Here, ( member(Next, Seconds), call(Link, Here, Next) ), Found),
        sort(Found, Befores),
        include(among(Befores), Nexts, Firsts)
    ).
