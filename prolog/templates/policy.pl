:- encoding(utf8).
:- module(policy, [best_action/2, best_action/3, value/3, why/3]).

% A policy learned by rrl. It needs only SWI-Prolog, and the folders beside this file.
%
$picture

:- prolog_load_context(directory, Here),
   atom_concat(Here, '/runtime', Runtime),
   assertz(user:file_search_path(rrl, Runtime)).
:- use_module(rrl(standalone), [use_world/2, use_parameters/1]).
:- use_world($world, $parameters).

%!  best_action(+Facts, -Action) is semidet.
%!  best_action(+Facts, +Visited, -Action) is semidet.
%!  value(+Facts, ?Action, -Value) is nondet.
%!  why(+Facts, ?Action, -Reasons) is nondet.
%   Facts is a list of ground facts, and Visited a list of such lists, which are not
%   entered again. See runtime/standalone.pl.

best_action(Facts, Action) :- rrl_standalone:best_action(policy, Facts, Action).
best_action(Facts, Visited, Action) :- rrl_standalone:best_action(policy, Facts, Visited, Action).
value(Facts, Action, Value) :- rrl_standalone:value(policy, Facts, Action, Value).
why(Facts, Action, Reasons) :- rrl_standalone:why(policy, Facts, Action, Reasons).

$clauses
