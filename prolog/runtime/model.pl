:- module(rrl_model,
          [ use_model/1,                % :Parts
            model_value/4,              % +Model, +Part, +Subject, -Value
            suspects/5,                 % +Model, +World, +Objects, +Action, -Suspects
            changes/5,                  % +Model, +World, +Objects, +Action, -Changes
            next_chance/4               % :Facts, +Action, ?Fact, -Chance
          ]).
:- use_module(library(lists), [member/2, memberchk/2]).
:- use_module(declarations, [must_be_declared/4]).
:- use_module(faults, [fault/3]).
:- use_module(guard, [guarded/1]).
:- use_module(model_objects, [objects/2, well_typed/4]).
:- use_module(world, [policy_world/2, set_state/2, legal_actions/2]).
:- set_prolog_flag(optimise, true).

/** <module> A model of a world: a relational dynamic Bayesian network

A Model is a module that sees the predicates of its world, but is never asked
about effect/3, reward/2 or terminal/0. In the state before an action it says:

  - model_acts(+Action, -Chance): that Action changes anything. Default 1.
  - model_fact(+after(Action, Fact), -Chance): that Fact holds next, if it does.
  - model_may_go(?After), model_may_come(?After): the facts that may go or come.
    They bind what they can; every other fact stays as it is.
  - model_reward(+Action, -Reward). Default 0.

and in the state reached:

  - model_bonus(+Action, -Reward), which is added to that. Default 0.
  - model_end(+state, -Chance): that the episode has ended. Default 0.

Facts are independent, given whether the action acts. Without that one shared
cause, a move that fails at times would leave a block in two places, or none.
*/

:- meta_predicate use_model(:), next_chance(:, +, ?, -).

%!  use_model(:Parts) is det.
%   The calling module is a Model, which may leave out any part. Parts are more
%   predicates of its own that may have no clauses.

use_model(Model:Parts) :-
    forall(member(Part, [ model_acts/2, model_fact/2, model_may_go/1, model_may_come/1,
                          model_reward/2, model_bonus/2, model_end/2 | Parts ]),
           dynamic(Model:Part)).

%!  model_value(+Model, +Part, +Subject, -Value) is det.
%   Ask a Part of Model, such as `model_acts`, about the current state.

model_value(Model, Part, Subject, Value) :-
    (   call(Model:Part, Subject, Found)
    ->  Value = Found
    ;   Part == model_acts
    ->  Value = 1
    ;   Value = 0
    ).

%!  suspects(+Model, +World, +Objects, +Action, -Suspects) is det.
%   Suspects has lose(Fact) or gain(Fact) for each fact that Action may change.

suspects(Model, World, Objects, Action, Suspects) :-
    findall(Suspect, suspect(Model, World, Objects, Action, Suspect), Found),
    sort(Found, Suspects).

suspect(Model, World, _, Action, lose(Fact)) :-
    Model:model_may_go(after(Action, Fact)),
    World:Fact.
suspect(Model, World, Objects, Action, gain(Fact)) :-
    Model:model_may_come(after(Action, Fact)),
    well_typed(World, Objects, Action, Fact),
    \+ World:Fact.

%!  changes(+Model, +World, +Objects, +Action, -Changes) is det.
%   Changes has Change-Chance for each suspect whose chance, if Action acts, is
%   above 0. They are sorted.

changes(Model, World, Objects, Action, Changes) :-
    suspects(Model, World, Objects, Action, Suspects),
    findall(Change-Chance,
            ( member(Change, Suspects),
              arg(1, Change, Fact),
              model_value(Model, model_fact, after(Action, Fact), Holds),
              ( Change = gain(_) -> Chance = Holds ; Chance is 1 - Holds ),
              Chance > 0
            ),
            Changes).

%!  next_chance(:Facts, +Action, ?Fact, -Chance) is nondet.
%   Fact holds with this Chance after Action in the state Facts, by the calling
%   module's model. Unless it is ground, it is each fact that holds or may come.

next_chance(Model:Facts, Action, Fact, Chance) :-
    policy_world(Model, World),
    must_be_declared(Facts, World, fluent, input),
    set_state(World, Facts),
    guarded(( must_be_legal(World, Action, Facts),
              model_value(Model, model_acts, Action, Acts),
              objects(World, Objects),
              changes(Model, World, Objects, Action, Changes)
            )),
    (   ground(Fact)
    ->  must_be_declared([Fact], World, fluent, input)
    ;   setof(Fact, P^( member(Fact, Facts) ; member(gain(Fact)-P, Changes) ), Possible),
        member(Fact, Possible)
    ),
    (   memberchk(gain(Fact)-Gain, Changes)
    ->  Chance is float(Acts * Gain)
    ;   memberchk(lose(Fact)-Loss, Changes)
    ->  Chance is 1.0 - Acts * Loss
    ;   memberchk(Fact, Facts)
    ->  Chance = 1.0
    ;   Chance = 0.0
    ).

must_be_legal(World, Action, Facts) :-
    legal_actions(World, Actions),
    (   ground(Action),
        memberchk(Action, Actions)
    ->  true
    ;   fault([], "~p is not legal in ~p", [Action, Facts])
    ).
