:- module(rrl_pack_numbers,
          [ comparisons/6,              % +Tests, +Bound, ?Mark, -Gauges, -Checks, -Rest
            gauges_goal/3,              % +Gauges, -Variables, -Goal
            ladders/2,                  % +Tests, -Ended
            ending_goal/4               % +Ending, +Giver, ?Mark, -Goal
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3, maplist/4]).
:- use_module(library(lists), [append/3, last/2, nth0/3]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../../runtime/goals', [conjunction/2, disjunction/2, grouped/2, used/3, free/3]).
:- set_prolog_flag(optimise, true).

/** <module> The tests of a pack that end in a comparison of numbers

Whether some value passes depends only on the _range_ of the values: the least,
the greatest and, for equality, their set. A _gauge_ is a variable with the
literals that give it values. A _ladder_ is the thresholds on one gauge, which are
searched by halving.
*/

%!  comparisons(+Tests, +Bound, ?Mark, -Gauges, -Checks, -Rest) is det.
%   Checks has a goal for each Literals-Number of Tests that compares independent
%   numbers. They need the Gauge-Range pairs in Gauges. Rest are the other tests.

comparisons([], _, _, [], [], []).
comparisons([Test-N|Tests], Bound, Mark, Gauges, Checks, Rest) :-
    (   independent(Test, Bound, Relation, Left, Right)
    ->  ranges_check(Relation, LeftRange, RightRange, Check),
        atom_codes(Atom, [N]),
        Gauges = [Left-LeftRange, Right-RightRange|Gauges1],
        Checks = [(Check, Mark = Atom)|Checks1],
        Rest = Rest1
    ;   Gauges = Gauges1,
        Checks = Checks1,
        Rest = [Test-N|Rest1]
    ),
    comparisons(Tests, Bound, Mark, Gauges1, Checks1, Rest1).

independent(Test, Bound, Relation, LeftGauge, RightGauge) :-
    last(Test, Last),
    compound(Last),
    compound_name_arguments(Last, Relation, [X, Y]),
    memberchk(Relation, [>, <, =:=]),
    var(X), var(Y),
    append(Literals, [_], Test),
    append(Left, Right, Literals),
    free(X-Left, Bound, LeftVariables),
    used(LeftVariables, Y-Right, []),
    !,
    standard_gauge(X-Left, Bound, LeftGauge),
    standard_gauge(Y-Right, Bound, RightGauge).

% Gauges that differ only in the names of their own variables get equal keys.
standard_gauge(Gauge, Bound, Key) :-
    copy_term(Bound-Gauge, Bound-Key),
    free(Key, Bound, Own),
    foldl(own_name, Own, 0, _).

own_name('$own'(N), N, Next) :- Next is N + 1.

ranges_check(>, range(_, Most, _), range(Least, _, _), Most > Least).
ranges_check(<, range(Least, _, _), range(_, Most, _), Least < Most).
ranges_check(=:=, range(Least1, Most1, Xs), range(Least2, Most2, Ys),
             ( Least1 =< Most2, Least2 =< Most1, rrl_pack_numbers:meet(Xs, Ys) )).

%!  gauges_goal(+Gauges, -Variables, -Goal) is det.
%   Goal binds the Variables of all the ranges, and runs each distinct gauge once.

gauges_goal(Gauges, Variables, Goal) :-
    grouped(Gauges, Distinct),
    maplist(gauge_goal, Distinct, Ranges, Goals),
    term_variables(Ranges, Variables),
    conjunction([true|Goals], Goal).

gauge_goal(Key-[Range|Ranges], Range, Goal) :-
    maplist(=(Range), Ranges),
    mapsubterms(own_variable(_), Key, Variable-Literals),
    conjunction([true|Literals], Giver),
    range_goal(Variable, Giver, Range, Goal).

:- public range/4, meet/2.

own_variable(Names, Term, Variable) :-
    nonvar(Term),
    Term = '$own'(N),
    nth0(N, Names, Variable).

range_goal(Variable, Giver, range(Least, Most, Values),
           ( findall(Variable, Giver, Found), rrl_pack_numbers:range(Found, Least, Most, Values) )).

range([], Least, Most, []) :- !, Least is inf, Most is -inf.
range([X], X, X, [X]) :- !.
range(Found, Least, Most, [Least|Values]) :-
    sort(Found, [Least|Values]),
    sort(0, @>, Found, [Most|_]).

meet([X|Xs], [Y|Ys]) :-
    (   X =:= Y
    ->  true
    ;   X < Y
    ->  meet(Xs, [Y|Ys])
    ;   meet([X|Xs], Ys)
    ).

%!  ladders(+Tests, -Ended) is det.
%   Ended has Literals-Ending pairs. An Ending is mark(Atom), or one ladder/2 for
%   all the tests that differ only in a last threshold.

ladders(Tests, Ended) :-
    maplist(keyed_ending, Tests, Keyed),
    grouped(Keyed, Groups),
    maplist(ending, Groups, Ended).

keyed_ending(Test-N, Keyed) :-
    (   append(Literals, [Last], Test),
        compound(Last),
        compound_name_arguments(Last, Relation, [Variable, Limit]),
        memberchk(Relation, [>=, =<]),
        var(Variable),
        number(Limit)
    ->  Keyed = ladder(Literals, Variable)-(Relation-(Limit-N))
    ;   Keyed = mark(Test)-N
    ).

ending(mark(Literals)-Numbers, Literals-mark(Atom)) :- atom_codes(Atom, Numbers).
ending(ladder(Literals, Variable)-Rungs, Literals-ladder(Variable, Sides)) :- grouped(Rungs, Sides).

%!  ending_goal(+Ending, +Giver, ?Mark, -Goal) is det.
%   Goal gives the marks of Ending that some solution of Giver earns.

ending_goal(mark(Atom), Giver, Mark, ( ( Giver -> true ), Mark = Atom )).
ending_goal(ladder(Variable, Sides), Giver, Mark, ( Measure, Values = [_|_], Climb )) :-
    range_goal(Variable, Giver, range(Least, Most, Values), Measure),
    maplist(side_goal(Least, Most, Mark), Sides, Goals),
    disjunction(Goals, Climb).

side_goal(_, Most, Mark, (>=)-Rungs0, Goal) :-
    keysort(Rungs0, Rungs),
    halving(Rungs, >=, Most, [], Mark, Goal).
side_goal(Least, _, Mark, (=<)-Rungs0, Goal) :-
    sort(1, @>=, Rungs0, Rungs),
    halving(Rungs, =<, Least, [], Mark, Goal).

% Rungs go from the easiest to the hardest. Passed are the tests known to hold.
halving([], _, _, Passed, Mark, Goal) :-
    !,
    (   Passed == []
    ->  Goal = fail
    ;   atom_codes(Atom, Passed),
        Goal = (Mark = Atom)
    ).
halving(Rungs, Relation, Value, Passed0, Mark, ( Check -> Higher ; Lower )) :-
    length(Rungs, Count),
    Half is Count // 2,
    length(Easier, Half),
    append(Easier, [Limit-N|Harder], Rungs),
    !,
    Check =.. [Relation, Value, Limit],
    pairs_values(Easier, Numbers),
    append([N|Numbers], Passed0, Passed),
    halving(Harder, Relation, Value, Passed, Mark, Higher),
    halving(Easier, Relation, Value, Passed0, Mark, Lower).
