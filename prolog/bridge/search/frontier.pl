:- module(rrl_frontier,
          [ new_nodes/7,                % +World, +Parameters, +Facts, +Name, +Count, +Moves, -Rows
            node_facts/6,               % +World, +Parameters, +Facts, +Name, +Node, -Text
            forget/1                    % -Nothing
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, nth0/3]).
:- use_module(library(ordsets), [ord_symdiff/3]).
:- use_module('../../runtime/guard', [guarded/1]).
:- use_module('../../runtime/state', [current_state/2, flip_facts/2, label_state/2]).
:- use_module('../../runtime/world', [draw_effect/4, status/3]).
:- use_module('../serve', [quoted/2]).
:- use_module('../worlds', [enter/3]).
:- use_module(games, [unmet_count/2]).
:- use_module(tasks, [action_number/2, numbered_action/2, fact_number/2, changing_facts/1]).

/** <module> The states that a search has found, by the world's own clauses

A frontier has a Name, and a start: Parameters and Facts. A state is kept as its _offset_, the
facts in which it differs from the start. Facts and actions are numbered by the open task.
*/

:- dynamic node/4.                      % Number, the hash of its offset, Name, Offset

%!  new_nodes(+World, +Parameters, +Facts, +Name, +Count, +Moves, -Rows) is det.
%   Count nodes are known. Each move is [Node, Actions]. If it finds a new one, that has a row:
%   the move's index and the unmet goals, 0 only if it is solved; its facts; its legal actions.

new_nodes(World, Parameters, Facts, Name, Count, Moves, Rows) :-
    enter(World, Parameters, Facts),
    changing_facts(Start),
    Here = here([], Count),
    findall([[Index, Unmet], Numbers, Actions],
            ( nth0(Index, Moves, [Parent, Steps]),
              go_to(World, Name, Parent, Here),
              forall(member(Step, Steps), guarded(take(World, Step, Here))),
              is_new(Name, Here),
              arg(1, Here, Offset),
              ord_symdiff(Start, Offset, Held),
              maplist(fact_number, Held, Numbers),
              guarded(status(World, Legal, Solved)),
              maplist(action_number, Legal, Actions),
              ( Solved == true -> Unmet = 0 ; unmet_count(World, Goals), Unmet is max(Goals, 1) )
            ),
            Rows),
    go_to(World, Name, -1, Here),
    label_state(World, Facts).

go_to(World, Name, Node, Here) :-
    ( node(Node, _, Name, Offset) -> true ; Offset = [] ),
    arg(1, Here, Old),
    ord_symdiff(Old, Offset, Flips),
    flip(World, Flips, Here).

take(World, Number, Here) :-
    numbered_action(Number, Action),
    draw_effect(World, Action, Flips, _),
    flip(World, Flips, Here).

flip(World, Flips, Here) :-
    flip_facts(World, Flips),
    arg(1, Here, Old),
    ord_symdiff(Old, Flips, Offset),
    nb_setarg(1, Here, Offset).

is_new(Name, Here) :-
    Here = here(Offset, Number),
    term_hash(Offset, Hash),
    \+ node(_, Hash, Name, Offset),
    assertz(node(Number, Hash, Name, Offset)),
    Next is Number + 1,
    nb_setarg(2, Here, Next).

%!  node_facts(+World, +Parameters, +Facts, +Name, +Node, -Text) is det.
%   Text has the facts of a node.

node_facts(World, Parameters, Facts, Name, Node, Text) :-
    enter(World, Parameters, Facts),
    go_to(World, Name, Node, here([], _)),
    current_state(World, State),
    quoted(State, Text).

%!  forget(-Nothing) is det.
%   Call this when a search ends.

forget('') :- retractall(node(_, _, _, _)).
