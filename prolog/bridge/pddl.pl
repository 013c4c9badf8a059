:- module(rrl_pddl,
          [ taken/2,                    % +Indicators, -Names
            source/3,                   % +World, +Language, -Source
            needs/2,                    % +World, -Needs
            problems/2                  % +World, -Problems
          ]).
:- use_module(library(lists), [member/2]).
:- use_module('../runtime/declarations', [declaration/3, defines/2, reserved/1]).
:- use_module('../runtime/dialect', []).

/** <module> What the front ends for PDDL and RDDL ask of Prolog
*/

%!  taken(+Indicators, -Names) is det.
%   Names are those of each [Name, Arity] that a fluent may not have.

taken(Indicators, Names) :-
    findall(Name,
            ( member([Name, Arity], Indicators),
              functor(Head, Name, Arity),
              once(( current_predicate(_, system:Head) ; current_predicate(_, rrl_dialect:Head) ; reserved(Head) ))
            ),
            Names).

%!  source(+World, +Language, -Source) is det.
%   Source is [Text, Taken] of the world's domain in `pddl` or `rddl`, or [] if it has none.
%   For `gymnasium` it is the id of an environment, and the names of its actions.

source(World, Language, Source) :-
    Head =.. [Language, Text, Taken],
    (   defines(World, Head), \+ declaration(World, _, Head), World:Head, string(Text)
    ->  Source = [Text, Taken]
    ;   Source = []
    ).

%!  needs(+World, -Needs) is det.
%   Needs has the fields of that class in `rrl/world/pddl/needs.py`. A world that does not say is STRIPS.

needs(World, Needs) :-
    ( defines(World, pddl_needs(_)) -> World:pddl_needs(Needs) ; Needs = [goal, [], false] ).

%!  problems(+World, -Problems) is det.
%   Problems has the Name-Facts of each problem of such a world.

problems(World, Problems) :- findall(Name-Facts, World:problem(Name, Facts), Problems).
