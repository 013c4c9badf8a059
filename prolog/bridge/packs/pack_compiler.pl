:- module(rrl_pack_compiler,
          [ pack_goals/5                % +Arguments, +Roots, +Tests, -Prologue, -Groups
          ]).
:- use_module(library(apply), [exclude/3, foldl/5, include/3, maplist/3]).
:- use_module(library(lists), [append/3]).
:- use_module(pack_numbers, [comparisons/6, gauges_goal/3, ladders/2, ending_goal/4]).
:- use_module('../../runtime/goals', [conjunction/2, disjunction/2, grouped/2, used/3, free/3]).
:- set_prolog_flag(optimise, true).

/** <module> Compiling many tests into a few goals

A test is a list of literals. A goal succeeds once for each test that holds, and
binds Mark to an atom whose character codes are the numbers of such tests. Work
is shared in four ways:

  - Tests are grouped by the arguments of the subject that they read, so that a
    group need run only once for each distinct binding of those.
  - Tests that start alike share a list of the distinct solutions of that start.
  - All the thresholds on one number are decided together (pack_numbers.pl).
  - A number is found once for all its comparisons; in the prologue, if it reads
    no argument.
*/

%!  pack_goals(+Arguments, +Roots, +Tests, -Prologue, -Groups) is det.
%   Arguments and Roots are the variables that are bound beforehand. Prologue is
%   Shared-Goal, to run once in each state. Groups has a group(Read, Mark, Goals)
%   for each list Read of Arguments; its Goals need Roots and Shared.

pack_goals(Arguments, Roots, Tests, Shared-Prologue, Groups) :-
    append(Arguments, Roots, Bound),
    foldl(keyed_test(Arguments), Tests, Keyed, 1, _),
    grouped(Keyed, ByArguments),
    foldl(group(Bound), ByArguments, Groups0, Gauges, []),
    exclude(reads_any(Arguments), Gauges, Common),
    gauges_goal(Common, Ranges, Prologue),
    Shared =.. [shared|Ranges],
    maplist(with_own_gauges(Arguments), Groups0, Groups).

keyed_test(Arguments, Test, Read-(Test-Number), Number, Next) :-
    Next is Number + 1,
    used(Arguments, Test, Read).

group(Bound, Read-Tests, group(Read, Mark, Gauges, [Compared|Others]), All0, All) :-
    comparisons(Tests, Bound, Mark, Gauges, Checks, Rest),
    append(Gauges, All, All0),
    disjunction(Checks, Compared),
    ladders(Rest, Ended),
    alternatives(Ended, Bound, true, Mark, Others).

with_own_gauges(Arguments, group(Read, Mark, Gauges, [Compared|Others]),
                group(Read, Mark, [(Measure, Compared)|Others])) :-
    include(reads_any(Arguments), Gauges, Own),
    gauges_goal(Own, _, Measure).

reads_any(Arguments, Gauge-_) :- used(Arguments, Gauge, [_|_]).

% Each solution of Source binds the variables that the tests' earlier literals introduced.
alternatives(Tests, Bound, Source, Mark, Goals) :-
    maplist(keyed_start(Bound, Source), Tests, Keyed),
    grouped(Keyed, Branches),
    maplist(branch(Bound, Source, Mark), Branches, Goals).

keyed_start(_, _, []-Ending, end(Ending)-[]) :- !.
keyed_start(Bound, Source, [Literal|Rest]-Ending, start(Literal, Needed)-(Rest-Ending)) :-
    free(Source-Literal, Bound, Known),
    used(Known, Rest-Ending, Needed).

branch(_, Source, Mark, end(Ending)-_, Goal) :-
    !,
    ending_goal(Ending, Source, Mark, Goal).
branch(_, Source, Mark, start(Literal, _)-[Rest-Ending], Goal) :-
    !,
    conjunction([Source, Literal|Rest], Giver),
    ending_goal(Ending, Giver, Mark, Goal).
branch(Bound, Source, Mark, start(Literal, Needed)-Tails, Goal) :-
    (   Needed = [Solution]
    ->  true
    ;   Solution =.. [solution|Needed]
    ),
    Goal = ( findall(Solution, (Source, Literal), Found),
             sort(Found, Solutions),
             Solutions = [_|_],
             Then
           ),
    Each = ( Solutions = [Solution] -> true ; lists:member(Solution, Solutions) ),
    alternatives(Tails, Bound, Each, Mark, Goals),
    disjunction(Goals, Then).
