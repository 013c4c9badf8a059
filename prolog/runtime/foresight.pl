:- module(rrl_foresight,
          [ use_foresight/1,            % :Breadth
            next_score/2                % :Action, -Score
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [max_list/2, member/2, memberchk/2, min_list/2]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(world, [ current_parameters/2, current_state/2, legal_actions/2, set_state/2,
                       status/3, take_action/3 ]).

/** <module> Looking one step ahead, through what the state already shows

A world defines foreseeable/0 to say that its facts settle the next choice:
whatever the step draws by chance changes neither the legal actions after it nor
their scores. One imagined step then tells all, and peeks at nothing.

A Policy is a module that sees its world, and defines tree_value(+Action, -Score).
*/

:- meta_predicate use_foresight(:), next_score(:, -).
:- dynamic
    breadth/2,                          % Policy, Count
    seen/4.                             % Policy, Parameters-Facts, [Action-Score], Least

%!  use_foresight(:Breadth) is det.
%   The calling module looks beyond its Breadth best actions.

use_foresight(Policy:Breadth) :-
    retractall(breadth(Policy, _)),
    retractall(seen(Policy, _, _, _)),
    assertz(breadth(Policy, Breadth)).

%!  next_score(:Action, -Score) is det.
%   Score is the best tree_value/2 in the state after Action. An action that is not
%   followed gets the least of those that are, so it cannot overtake them. If one
%   of them ends the episode, there is nothing to compare, and every Score is 0.
%   The current state and the random numbers are left as they were.

next_score(Policy:Action, Score) :-
    once(import_module(Policy, World)),
    current_parameters(World, Parameters),
    current_state(World, Facts),
    (   seen(Policy, Parameters-Facts, Followed, Least)
    ->  true
    ;   imagining(World, Facts, look(Policy, World, Facts, Followed, Least)),
        retractall(seen(Policy, _, _, _)),
        assertz(seen(Policy, Parameters-Facts, Followed, Least))
    ),
    (   memberchk(Action-Own, Followed)
    ->  Score = Own
    ;   Score = Least
    ).

imagining(World, Facts, Goal) :-
    random_property(state(Random)),
    setup_call_cleanup(set_random(seed(0)),
                       once(Goal),
                       ( set_random(state(Random)), set_state(World, Facts) )).

look(Policy, World, Facts, Followed, Least) :-
    breadth(Policy, Breadth),
    legal_actions(World, Actions),
    maplist(Policy:tree_value, Actions, Values),
    pairs_keys_values(Pairs, Values, Actions),
    sort(1, @>=, Pairs, Ranked),
    findall(Action, limit(Breadth, member(_-Action, Ranked)), Best),
    (   maplist(best_after(Policy, World, Facts), Best, Scores)
    ->  pairs_keys_values(Followed, Best, Scores),
        min_list(Scores, Least)
    ;   Followed = [],
        Least = 0
    ).

best_after(Policy, World, Facts, Action, Score) :-
    set_state(World, Facts),
    take_action(World, Action, _),
    status(World, Actions, _),
    maplist(Policy:tree_value, Actions, Values),
    max_list(Values, Score).
