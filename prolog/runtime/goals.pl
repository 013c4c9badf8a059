:- module(rrl_goals,
          [ conjunction/2,              % +Goals, -Goal
            conjuncts/2,                % +Goal, -Goals
            disjunction/2,              % +Goals, -Goal
            grouped/2,                  % +Pairs, -Groups
            used/3,                     % +Variables, +Term, -Used
            free/3                      % +Term, +Bound, -Free
          ]).
:- use_module(library(apply), [include/3]).
:- use_module(library(lists), [append/3]).
:- use_module(library(pairs), [group_pairs_by_key/2]).

/** <module> Goals and their variables
*/

%!  conjunction(+Goals, -Goal) is det.
%!  disjunction(+Goals, -Goal) is det.
%   Join a list of goals.

conjunction([], true) :- !.
conjunction([Literal], Literal) :- !.
conjunction([Literal|Literals], (Literal, Goal)) :- conjunction(Literals, Goal).

disjunction([], fail).
disjunction([Goal|Goals], ( (true, Goal) ; Others )) :- disjunction(Goals, Others).

%!  conjuncts(+Goal, -Goals) is det.
%   Goals are the parts of a conjunction, with no `true`.

conjuncts(Goal, Goals) :- phrase(conjuncts(Goal), Goals).

conjuncts(Goal) --> { var(Goal) }, !, [Goal].
conjuncts((First, Rest)) --> !, conjuncts(First), conjuncts(Rest).
conjuncts(true) --> !.
conjuncts(Goal) --> [Goal].

%!  grouped(+Pairs, -Groups) is det.
%   Groups has Key-Values for each distinct key, in the standard order.

grouped(Pairs, Groups) :-
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups).

%!  used(+Variables, +Term, -Used) is det.
%!  free(+Term, +Bound, -Free) is det.
%   The Variables that Term has; and those of Term that are not in the list Bound.

used(Variables, Term, Used) :-
    term_variables(Term, Present),
    include(among(Present), Variables, Used).

free(Term, Bound, Free) :-
    term_variables(Bound-Term, All),
    append(Bound, Free, All),
    !.

among([Variable|Variables], X) :- ( Variable == X -> true ; among(Variables, X) ).
