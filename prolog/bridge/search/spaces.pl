:- module(rrl_spaces,
          [ open_space/4,               % +Space, +World, +Facts, -Nothing
            expand/4,                   % +Space, +From, +To, -Text
            node_facts/3,               % +Space, +Node, -Text
            close_space/2               % +Space, -Nothing
          ]).
:- use_module(library(apply), [include/3, maplist/2, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(ordsets), [ord_subtract/3, ord_union/3]).
:- use_module('../../runtime/guard', [guarded/1]).
:- use_module('../../runtime/state', [current_state/2, set_state/2]).
:- use_module('../../runtime/world', [legal_actions/2]).
:- use_module(schemas, [changes/2, changing_facts/2, schema/5, successor/6]).
:- use_module('../worlds', [enter/3]).
:- set_prolog_flag(optimise, true).

/** <module> All the states of a small PDDL problem

States are numbered from 0 as they are found. Actions that regressing the goal
never reaches are not taken, since no shortest plan has one: a package with no
goal stays where it is.
*/

:- dynamic
    space/4,                            % Space, World, StaticFacts, Trie from a state to its number
    node/3,                             % Number, Space, ChangingFacts
    relevant/2,                         % Action, Space; the action may have variables
    wanted/2.                           % Literal, Space; so may the literal

%!  open_space(+Space, +World, +Facts, -Nothing) is det.
%!  close_space(+Space, -Nothing) is det.
%   Begin with the state whose text is Facts as number 0; forget every state.

open_space(Space, World, Text, '') :-
    close_space(Space, _),
    enter(World, '[]', Text),
    current_state(World, All),
    changing_facts(World, Facts),
    ord_subtract(All, Facts, Static),
    trie_new(Numbers),
    assertz(space(Space, World, Static, Numbers)),
    number_of(Space, Numbers, Facts, _),
    guarded(forall(World:goal(Goal), regress(Space, World, Goal))).

close_space(Space, '') :-
    forall(retract(space(Space, _, _, Numbers)), trie_destroy(Numbers)),
    retractall(node(_, Space, _)),
    retractall(relevant(_, Space)),
    retractall(wanted(_, Space)).

regress(Space, _, Literal) :-
    copy_term(Literal, Ground),
    numbervars(Ground, 0, _),
    wanted(Ground, Space),
    !.
regress(Space, World, Literal) :-
    assertz(wanted(Literal, Space)),
    forall(achiever(World, Literal, Action, Conditions),
           ( assertz(relevant(Action, Space)),
             forall(( member(Condition, Conditions), needs(World, Condition, Needed) ),
                    regress(Space, World, Needed))
           )).

achiever(World, Literal, Action, Conditions) :-
    schema(World, Action, Conditions, Deleted, Added),
    (   Literal = not(Fact)
    ->  member(Fact, Deleted)
    ;   member(Literal, Added)
    ),
    include(is_static(World), Conditions, Static),
    maplist(holds(World), Static).

holds(World, Fact) :- World:Fact.

is_static(World, Condition) :-
    \+ member(Condition, [\+ _, _ == _, _ \== _]),
    \+ changes(World, Condition).

needs(World, \+ Fact, not(Fact)) :- !, changes(World, Fact).
needs(World, Fact, Fact) :- changes(World, Fact).

%!  expand(+Space, +From, +To, -Text) is det.
%   Text has a line for each state numbered From to To that has been found by its
%   turn. A line has the number that each legal action leads to, or -1 if it is not
%   taken. At the goal it is -2.

expand(Space, From, To, Text) :-
    space(Space, World, Static, Numbers),
    findall(Line,
            ( between(From, To, Number),
              once(node(Number, Space, Facts)),
              guarded(row(Space, World, Static, Numbers, Facts, Row)),
              atomic_list_concat(Row, ' ', Line)
            ),
            Lines),
    atomic_list_concat(Lines, '\n', Text).

row(Space, World, Static, Numbers, Facts, Row) :-
    ord_union(Static, Facts, All),
    set_state(World, All),
    (   World:terminal
    ->  Row = [-2]
    ;   legal_actions(World, Actions),
        maplist(target(Space, World, Numbers, Facts), Actions, Row)
    ).

target(Space, World, Numbers, Facts, Action, Number) :-
    (   relevant(Action, Space)
    ->  successor(World, Action, Facts, _, _, Next),
        number_of(Space, Numbers, Next, Number)
    ;   Number = -1
    ).

number_of(Space, Numbers, Facts, Number) :-
    (   trie_lookup(Numbers, Facts, Known)
    ->  Number = Known
    ;   trie_property(Numbers, value_count(Number)),
        trie_insert(Numbers, Facts, Number),
        assertz(node(Number, Space, Facts))
    ).

%!  node_facts(+Space, +Number, -Text) is det.
%   Text is the whole state that has this Number.

node_facts(Space, Number, Text) :-
    space(Space, _, Static, _),
    once(node(Number, Space, Facts)),
    ord_union(Static, Facts, All),
    format(string(Text), "~W", [All, [quoted(true)]]).
