:- module(rrl_tasks,
          [ open_task/5,                % +World, +Parameters, +Facts, +IsStrips, -Widths
            plan_rows/2,                % +Actions, -Rows
            reachable_rows/2,           % +Most, -Reply
            ends/1,                     % -Ends
            action_texts/2,             % +Numbers, -Actions
            action_numbers/2,           % +Actions, -Numbers
            state_facts/2,              % +Numbers, -Facts
            action_number/2,            % +Action, -Number
            numbered_action/2,          % +Number, -Action
            fact_number/2,              % +Fact, -Number
            changing_facts/1,           % -Facts
            close_task/1                % -Nothing
          ]).
:- use_module(library(apply), [maplist/2, maplist/3, maplist/4, partition/4]).
:- use_module(library(lists), [append/2, append/3, max_list/2, member/2, nth1/3, select/3]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module('../../runtime/goals', [conjunction/2, conjuncts/2]).
:- use_module('../../runtime/queries', [in_good_order/4]).
:- use_module('../../runtime/schemas', [unmet_goal/2]).
:- use_module('../../runtime/state', [current_state/2]).
:- use_module('../serve', [optimised/1, text_term/2]).
:- use_module('../worlds', [enter/3]).
:- use_module(operators, [operators/3]).
:- set_prolog_flag(optimise, true).

/** <module> A problem as a table of ground actions

One task is open at a time. The facts that actions can change are numbered from 2, and actions
from 0. A _row_ has an action's cost, and then the numbers of the facts that it needs, forbids,
adds and deletes. Each of the four lists has one width in all rows, and is filled up with 0.

An action is _reachable_ if it could be taken were nothing ever deleted. Each fact that is
reached is joined once with those before it, so each action is found when its last fact is.
*/

:- dynamic
    task/4,                             % World, IsStrips, its fixed facts, the others at the start
    changes/1,                          % The most general fact of a predicate that operators change
    fact/2,                             % Number, Fact
    action/3,                           % Number, the hash of Action, Action
    pending/2,                          % Fact, Number: reached, and yet to be joined
    joined/1,                           % The head of a predicate that holds joined facts
    row/2,                              % Action, Row
    enables/4.                          % Fact, its Number, Action, Row

%!  open_task(+World, +Parameters, +Facts, +IsStrips, -Widths) is det.
%!  close_task(-Nothing) is det.
%   Widths are those of the four lists in a row. Until it is closed, World's fixed facts must stay.

open_task(World, Parameters, Text, IsStrips, Widths) :-
    close_task(_),
    enter(World, Parameters, Text),
    operators(World, IsStrips, Operators),
    forall(( member(operator(_, _, Added, Deleted, _, _), Operators), ( member(Fact, Added) ; member(Fact, Deleted) ),
             functor(Fact, Name, Arity), functor(Any, Name, Arity), \+ changes(Any) ),
           assertz(changes(Any))),
    current_state(World, Facts),
    partition(is_fixed, Facts, Fixed, Start),
    assertz(task(World, IsStrips, Fixed, Start)),
    forall(member(Global, [rrl_numbers, rrl_reached]), ( trie_new(Trie), nb_setval(Global, Trie) )),
    flag(rrl_facts, _, 2),
    flag(rrl_actions, _, 0),
    findall(Width, ( between(1, 4, N), widest(Operators, N, Width) ), Widths),
    optimised(maplist(compile(World, Widths), Operators)),
    assertz(pending('$start', 0)),
    maplist(reach, Start, _).

close_task('') :-
    forall(retract(joined(Head)), retractall(Head)),
    maplist(retractall, [task(_, _, _, _), changes(_), fact(_, _), action(_, _, _), pending(_, _), row(_, _), enables(_, _, _, _)]),
    forall(( member(Name, [rrl_numbers, rrl_reached]), nb_current(Name, Trie) ),
           ( trie_destroy(Trie), nb_delete(Name) )).

is_fixed(\+ Fact) :- !, is_fixed(Fact).
is_fixed(Fact) :- \+ changes(Fact).

is_negation(\+ _).

lists(operator(_, Conditions, Added, Deleted, _, _), Fixed, [Needed, Forbidden, Added, Deleted]) :-
    partition(is_fixed, Conditions, Fixed, Changing),
    partition(is_negation, Changing, Negations, Needed),
    maplist(arg(1), Negations, Forbidden).

widest(Operators, N, Width) :-
    findall(Length, ( member(Operator, Operators), lists(Operator, _, Lists), nth1(N, Lists, List), length(List, Length) ),
            Lengths),
    max_list([1|Lengths], Width).

compile(World, Widths, Operator) :-
    Operator = operator(Action, _, _, _, Cost, Pricing),
    lists(Operator, Fixed, [Needed, Forbidden, Added, Deleted]),
    maplist(maplist(numbering(fact_number)), [Needed, Forbidden, Deleted], [Ns, Fs, Ds], [Needs, Forbids, Deletes]),
    maplist(numbering(reach), Added, As, Adds),
    maplist(padded, Widths, [Ns, Fs, As, Ds], Parts),
    append([[Cost]|Parts], Row),
    append([[Pricing], Forbids, Adds, Deletes, [note(Action)]], Rest),
    append(Needs, Rest, Given),
    add_clause(row(Action, Row), Given),
    maplist(holder, Needed, Ns, Holders),
    forall(( Needed == [] -> Fact = '$start', Others = [] ; select(Fact, Needed, Others) ),
           ( term_variables(Fact, Bound),
             append(Others, Fixed, Goals),
             in_good_order(World, Goals, Bound, Ordered),
             maplist(held(World, Holders), [Fact|Ordered], [Own|Join]),
             ( Own = World:_ -> true ; arg(1, Own, Number) ),
             append(Join, Rest, Body),
             add_clause(enables(Fact, Number, Action, Row), Body) )).

add_clause(Head, Goals) :- conjunction(Goals, Body), assertz((Head :- Body)).

numbering(Name, Fact, Number, Goal) :- Goal =.. [Name, Fact, Number].

padded(Width, Numbers, Padded) :- length(Padded, Width), append(Numbers, Zeros, Padded), maplist(=(0), Zeros).

% Joined facts have a predicate for each fluent, so that all their arguments are indexed.
holder(Fact, Number, Fact-Holder) :-
    Fact =.. [Name|Arguments],
    atom_concat('joined ', Name, Own),
    Holder =.. [Own, Number|Arguments],
    functor(Holder, Own, Arity),
    functor(Head, Own, Arity),
    ( joined(Head) -> true ; dynamic(Own/Arity), assertz(joined(Head)) ).

held(World, Holders, Goal, Held) :- ( member(Fact-Holder, Holders), Fact == Goal -> Held = Holder ; Held = World:Goal ).

:- public reach/2, note/1.

%!  fact_number(+Fact, -Number) is det.
%!  action_number(+Action, -Number) is det.
%!  numbered_action(+Number, -Action) is det.
%   What has no number yet gets the next.

action_number(Action, Number) :-
    term_hash(Action, Hash),
    ( action(Known, Hash, Action) -> Number = Known ; note(Action), action_number(Action, Number) ).

numbered_action(Number, Action) :- once(action(Number, _, Action)).

fact_number(Fact, Number) :-
    nb_getval(rrl_numbers, Numbers),
    (   trie_lookup(Numbers, Fact, Known)
    ->  Number = Known
    ;   flag(rrl_facts, Number, Number + 1),
        trie_insert(Numbers, Fact, Number),
        assertz(fact(Number, Fact))
    ).

reach(Fact, Number) :-
    nb_getval(rrl_reached, Reached),
    (   trie_lookup(Reached, Fact, Known)
    ->  Number = Known
    ;   fact_number(Fact, Number),
        trie_insert(Reached, Fact, Number),
        assertz(pending(Fact, Number))
    ).

note(Action) :-
    flag(rrl_actions, Number, Number + 1),
    term_hash(Action, Hash),
    assertz(action(Number, Hash, Action)).

%!  plan_rows(+Actions, -Rows) is det.
%   Actions is the text of a list. They need not be reachable.

plan_rows(Text, Rows) :- text_term(Text, Actions), findall(Row, ( member(Action, Actions), once(row(Action, Row)) ), Rows).

%!  reachable_rows(+Most, -Reply) is det.
%   Reply has `more` or `done`, and then the rows of some further reachable actions. It is
%   [too_many] if these come to Most, or take as long as that many should.

reachable_rows(Most, Reply) :-
    statistics(inferences, Now),
    Pause is Now + 1_000_000,
    Limit is 1_000_000 + 200 * Most,
    call_with_inference_limit(findall(Row, limit(Most, next_row(Pause, Row)), Rows), Limit, Result),
    (   ( Result == inference_limit_exceeded ; length(Rows, Most) )
    ->  Reply = [too_many]
    ;   pending(_, _)
    ->  Reply = [more|Rows]
    ;   Reply = [done|Rows]
    ).

next_row(Pause, Row) :-
    repeat,
    (   statistics(inferences, Now), Now < Pause, retract(pending(Fact, Number))
    ->  ( Number > 0 -> holder(Fact, Number, _-Holder), assertz(Holder) ; true ),
        enables(Fact, Number, _, Row)
    ;   !, fail
    ).

%!  ends(-Ends) is det.
%   Ends has the number of facts so far, and the numbers of those that hold at the start, that
%   the goal needs, and that it forbids. A goal that no action can meet needs the number 1.

ends([Count, Start, Needed, Forbidden]) :-
    task(World, IsStrips, _, Facts),
    maplist(fact_number, Facts, Start),
    findall(Changing, ( unmet(World, Literals), partition(is_fixed, Literals, Fixed, Changing),
                        conjunction(Fixed, Stated), once(( IsStrips == true ; Changing = [\+ _] )), World:Stated ), Found),
    sort(Found, Unmet),
    findall(Number, ( member(Each, Unmet), ( Each == [] -> Number = 1 ; Each = [\+ Fact], fact_number(Fact, Number) ) ),
            Needed),
    findall(Number, ( member([Fact], Unmet), \+ is_negation(Fact), fact_number(Fact, Number) ), Forbidden),
    flag(rrl_facts, Count, Count).

unmet(World, Literals) :- unmet_goal(World, Goal), clause(World:Goal, Body), conjuncts(Body, Literals), Literals = [_, _].

%!  action_texts(+Numbers, -Actions) is det.
%!  action_numbers(+Actions, -Numbers) is det.
%!  state_facts(+Numbers, -Facts) is det.
%   Between numbers and terms. Actions that are given are the text of a list. Facts has the fixed ones too.

action_texts(Numbers, Actions) :- maplist(numbered_action, Numbers, Actions).

action_numbers(Text, Numbers) :- text_term(Text, Actions), maplist(action_number, Actions, Numbers).

state_facts(Numbers, Facts) :-
    task(_, _, Fixed, _),
    findall(Fact, ( member(Number, Numbers), fact(Number, Fact) ), Facts, Fixed).

%!  changing_facts(-Facts) is det.
%   Facts are those of the start that have numbers, sorted.

changing_facts(Facts) :- task(_, _, _, Facts).
