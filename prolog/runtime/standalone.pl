:- module(rrl_standalone,
          [ use_world/2,                % :File, +Parameters
            use_parameters/1,           % :Parameters
            best_action/3,              % +Policy, +Facts, -Action
            best_action/4,              % +Policy, +Facts, +Visited, -Action
            value/4,                    % +Policy, +Facts, ?Action, -Value
            why/4,                      % +Policy, +Facts, ?Action, -Reasons
            why_not/4                   % +Policy, +Facts, ?Action, -Cause
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(ordsets), [ord_symdiff/3]).
:- use_module(choice, [choose/3, action_value/3]).
:- use_module(declarations, [must_be_declared/4]).
:- use_module(execution, [offset/3, unvisited_choice/6, visited_states/2]).
:- use_module(explanation, [defeat/4, preferences/3, reasons/3]).
:- use_module(guard, [guarded/1]).
:- use_module(sizes, [must_suit/3]).
:- use_module(state, [taken_over/0]).
:- use_module(world, [ imagining/2, legal_actions/2, load_world/2, parameters_read/3, policy_world/2,
                       set_parameters/2, set_state/2 ]).

/** <module> Asking a policy about facts that a user gives

The `policy.pl` of a run folder calls these with its own module as Policy, and so
does Python. Any thread may call them: they take turns.
*/

:- meta_predicate use_world(:, +), use_parameters(:).

%!  use_world(:File, +Parameters) is det.
%   Load a world, and let the calling module use its predicates.

use_world(Policy:File, Parameters) :-
    in_turn(( load_world(File, World), set_parameters(World, Parameters) )),
    set_module(Policy:base(World)).

%!  use_parameters(:Parameters) is det.
%   For worlds whose legal actions or background read parameter_value/2.

use_parameters(Policy:Parameters) :-
    policy_world(Policy, World),
    in_turn(set_parameters(World, Parameters)).

%!  best_action(+Policy, +Facts, -Action) is semidet.
%   Action is the policy's choice. Fails if no action is legal.

best_action(Policy, Facts, Action) :-
    in_turn(enter(Policy, Facts, _, Best)),
    nonvar(Best),
    Action = Best.

%!  best_action(+Policy, +Facts, +Visited, -Action) is semidet.
%   Action is the policy's first proposal that leads neither to Facts nor to one of Visited,
%   a list of states. Fails if there is none.

best_action(Policy, Facts, Visited, Action) :- in_turn(unvisited(Policy, Facts, Visited, Action)).

unvisited(Policy, Facts, Visited, Action) :-
    enter(Policy, Facts, World, _),
    sort(Facts, Here),
    maplist(offset(World, Here), [Facts|Visited], Offsets),
    visited_states(Offsets, Set),
    imagining(World, guarded(unvisited_choice(Policy, World, Set, 0, Choice, _))),
    Choice = choice(Action, _, _, _, _).

offset(World, Here, Facts, Offset) :-
    must_be_declared(Facts, World, fluent, input),
    sort(Facts, There),
    ord_symdiff(Here, There, Flips),
    offset(Flips, 0, Offset).

%!  value(+Policy, +Facts, ?Action, -Value) is nondet.
%   Each legal Action, in the standard order, with its Q-value.

value(Policy, Facts, Action, Value) :-
    for_each(( enter(Policy, Facts, World, _), guarded(legal_actions(World, Actions)) ),
             Actions, action_value(Policy), Action, Value).

%!  why(+Policy, +Facts, ?Action, -Reasons) is nondet.
%   Each legal Action, the policy's choice first, with its reasons/3.

why(Policy, Facts, Action, Reasons) :-
    for_each(( enter(Policy, Facts, World, Best),
               nonvar(Best),
               guarded(legal_actions(World, Actions)),
               findall(Other, ( member(Other, Actions), Other \== Best ), Others) ),
             [Best|Others], reasons(Policy), Action, Reasons).

%!  why_not(+Policy, +Facts, ?Action, -Cause) is nondet.
%   Each legal Action but the policy's choice, the runner-up first, with its defeat/4.

why_not(Policy, Facts, Action, Cause) :-
    for_each(( enter(Policy, Facts, World, _), guarded(preferences(Policy, World, [Best|Others])) ),
             Others, defeat(Policy, Best), Action, Cause).

% Listing binds Actions. All answers are found at once: the state may change before backtracking.
for_each(Listing, Actions, Goal, Action, Answer) :-
    in_turn(( Listing,
              findall(Action-Found, ( member(Action, Actions), guarded(call(Goal, Action, Found)) ), Pairs) )),
    member(Action-Answer, Pairs).

in_turn(Goal) :- with_mutex(rrl, ( ignore(taken_over), Goal )).

% Best stays unbound if no action is legal.
enter(Policy, Facts, World, Best) :-
    policy_world(Policy, World),
    must_be_declared(Facts, World, fluent, input),
    set_state(World, Facts),
    guarded(parameters_read(World, choose(Policy, World, Best), Read)),
    guarded(must_suit(World, Read, Facts)).
