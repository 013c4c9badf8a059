:- encoding(utf8).
:- module(policy, [best_action/2, best_action/3, value/3, why/3, why_not/3]).

% A policy learned by rrl. It needs only SWI-Prolog, and the folders beside this file.
% To hold several, give each a name: load_files('RUN/policy.pl', [module(Name), imports([])]).
%
$picture

% The first policy's runtime serves all the others.
:- dynamic user:rrl_runtime/1.
:- (   user:rrl_runtime(Digest)
   ->  (   Digest == $runtime
       ->  true
       ;   throw(format("policies saved by different releases of rrl cannot share a process: \c
                         save each again, with rrl.load_policy(RUN).save(NEW)", []))
       )
   ;   prolog_load_context(directory, Here),
       atom_concat(Here, '/runtime', Runtime),
       assertz(user:file_search_path(rrl, Runtime)),
       assertz(user:rrl_runtime($runtime))
   ).
:- use_module(rrl(standalone), [use_world/2, use_parameters/1]).
:- use_world($world, $parameters).

%!  best_action(+Facts, -Action) is semidet.
%!  best_action(+Facts, +Visited, -Action) is semidet.
%!  value(+Facts, ?Action, -Value) is nondet.
%!  why(+Facts, ?Action, -Reasons) is nondet.
%!  why_not(+Facts, ?Action, -Cause) is nondet.
%   Facts is a list of ground facts, and Visited a list of such lists, which are not
%   entered again. See runtime/standalone.pl.

best_action(Facts, Action) :- context_module(M), rrl_standalone:best_action(M, Facts, Action).
best_action(Facts, Visited, Action) :- context_module(M), rrl_standalone:best_action(M, Facts, Visited, Action).
value(Facts, Action, Value) :- context_module(M), rrl_standalone:value(M, Facts, Action, Value).
why(Facts, Action, Reasons) :- context_module(M), rrl_standalone:why(M, Facts, Action, Reasons).
why_not(Facts, Action, Cause) :- context_module(M), rrl_standalone:why_not(M, Facts, Action, Cause).

$clauses
