:- module(rrl_following,
          [ compile/3,                  % +World, +Text, -Source
            adopt/3,                    % +World, +Program, -Source
            begin/4,                    % +Walker, +World, +Facts, -Nothing
            follow/5,                   % +Walker, +World, +Sources, +Steps, -Reply
            facts/2,                    % +Walker, -Text
            unmet_goals/3,              % +World, +Facts, -Text
            rule_goals/5                % +World, +Text, -Action, -Conditions, -Tests
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(lists), [append/3, member/2, select/3]).
:- use_module('../../runtime/choice', [choose/3]).
:- use_module('../../runtime/declarations', [declaration/3]).
:- use_module('../../runtime/guard', [guarded/1]).
:- use_module('../../runtime/state', [change_state/3, current_state/2, label_state/2, set_state/2, state_label/2]).
:- use_module(queries, [actions_query/4]).
:- use_module('../../runtime/goals', [conjuncts/2]).
:- use_module(schemas, [changing_facts/2, schema/5, successor/6]).
:- use_module('../serve', [text_term/2]).
:- use_module('../worlds', [enter/3]).
:- set_prolog_flag(optimise, true).

/** <module> Following a policy in a PDDL world, never entering a state twice

A _source_ is a number for something that proposes actions in order: a rule, or a
whole policy. Each step takes the first proposal that leads somewhere new, or else
the first legal action that does. A step that is not the very first proposal is a
_slip_. A Walker is the name of a global variable, which holds walk(Visited, Facts)
between calls.
*/

:- dynamic
    compiled/3,                         % Text, World, Source
    proposes/2,                         % Source, Action
    any_action/2.                       % World, Action

%!  compile(+World, +Text, -Source) is det.
%   Source is the rule whose Text is a clause of policy_rule/2.

compile(World, Text, Source) :-
    compiled(Text, World, Source),
    !.
compile(World, Text, Source) :-
    rule_goals(World, Text, Action, Conditions, Tests),
    append(Conditions, Tests, Goals),
    actions_query(World, Action, Goals, Query),
    flag(rrl_sources, Source, Source + 1),
    assertz(( proposes(Source, Action) :- World:Query )),
    assertz(compiled(Text, World, Source)).

%!  rule_goals(+World, +Text, -Action, -Conditions, -Tests) is det.
%   The rule in Text proposes Action where its preconditions and its own Tests hold.

rule_goals(World, Text, Action, Conditions, Tests) :-
    text_term(Text, (policy_rule(_, Action) :- Body)),
    conjuncts(Body, Written),
    once(select(legal(Action), Written, Tests)),
    once(schema(World, Action, Conditions, _, _)).

%!  adopt(+World, +Program, -Source) is det.
%   Source proposes the choice of Program, a policy of any kind.

adopt(World, Program, Source) :-
    flag(rrl_sources, Source, Source + 1),
    assertz(( proposes(Source, Action) :- choose(Program, World, Action) )).

%!  begin(+Walker, +World, +Facts, -Nothing) is det.
%   Put Walker in the state whose text is Facts, with nothing else visited.

begin(Walker, World, Facts, '') :-
    know_actions(World),
    (   nb_current(Walker, walk(Old, _))
    ->  trie_destroy(Old)
    ;   true
    ),
    enter(World, '[]', Facts),
    changing_facts(World, Changing),
    trie_new(Visited),
    is_new(Visited, Changing),
    pause(Walker, World, Visited).

% Terms are ordered by arity, then by name.
know_actions(World) :- clause(any_action(World, _), _), !.
know_actions(World) :-
    findall(Arity-Name, ( declaration(World, action, Type), functor(Type, Name, Arity) ), Found),
    sort(Found, Keys),
    forall(( member(Arity-Name, Keys),
             functor(Action, Name, Arity),
             schema(World, Action, Conditions, _, _),
             actions_query(World, Action, Conditions, Query)
           ),
           assertz(( any_action(World, Action) :- World:Query ))).

pause(Walker, World, Visited) :-
    current_state(World, Facts),
    nb_setval(Walker, walk(Visited, Facts)),
    label_state(World, Walker).

resume(Walker, World, Visited) :-
    nb_getval(Walker, walk(Visited, Facts)),
    (   state_label(World, Walker)
    ->  true
    ;   set_state(World, Facts)
    ).

%!  follow(+Walker, +World, +Sources, +Steps, -Reply) is det.
%   Take up to Steps steps. Reply has a line each for the number of unmet goals,
%   of slips and of successors computed, and then for each action taken.

follow(Walker, World, Sources, Steps, Reply) :-
    resume(Walker, World, Visited),
    changing_facts(World, Facts),
    Counts = counts(0, 0),
    guarded(walk(Steps, World, Sources, Visited, Counts, Facts, Actions)),
    pause(Walker, World, Visited),
    aggregate_all(count, World:unmet(_), Unmet),
    Counts = counts(Slips, Tried),
    Reply = [Unmet, Slips, Tried|Actions].

walk(Steps, World, Sources, Visited, Counts, Facts, Actions) :-
    arg(2, Counts, Before),
    (   Steps > 0,
        \+ World:terminal,
        proposal(Sources, World, Action, Proposer),
        count(2, Counts),
        successor(World, Action, Facts, Deleted, Added, Next),
        is_new(Visited, Next)
    ->  (   Proposer == policy, arg(2, Counts, After), After =:= Before + 1
        ->  true
        ;   count(1, Counts)
        ),
        change_state(World, Deleted, Added),
        Actions = [Action|Later],
        Left is Steps - 1,
        walk(Left, World, Sources, Visited, Counts, Next, Later)
    ;   Actions = []
    ).

proposal(Sources, _, Action, policy) :- member(Source, Sources), proposes(Source, Action).
proposal(_, World, Action, nobody) :- any_action(World, Action).

count(Index, Counts) :-
    arg(Index, Counts, Old),
    New is Old + 1,
    nb_setarg(Index, Counts, New).

is_new(Visited, Facts) :-
    variant_sha1(Facts, Key),
    trie_insert(Visited, Key).

%!  facts(+Walker, -Text) is det.
%   Text is the state that Walker is in.

facts(Walker, Text) :-
    nb_getval(Walker, walk(_, Facts)),
    format(string(Text), "~W", [Facts, [quoted(true)]]).

%!  unmet_goals(+World, +Facts, -Text) is det.
%   Text has a line for each goal that is unmet in the state whose text is Facts.

unmet_goals(World, Facts, Text) :-
    enter(World, '[]', Facts),
    findall(Goal, World:unmet(Goal), Goals),
    Text = Goals.
