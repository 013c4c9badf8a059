:- module(rrl_packs,
          [ compile/4,                  % +Pack, +World, +Text, -Nothing
            cover/4,                    % +Pack, +World, +Cases, -Text
            numbers/4                   % +World, +Questions, +Cases, -Lines
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3]).
:- use_module(library(lists), [list_to_set/2, member/2]).
:- use_module('../../runtime/faults', [fault/3]).
:- use_module('../../runtime/guard', [guarded/1]).
:- use_module('../../runtime/world', [without_chance/1]).
:- use_module(pack_compiler, [pack_goals/5]).
:- use_module('../../runtime/goals', [conjunction/2]).
:- use_module('../serve', [optimised/1, text_term/2]).
:- use_module('../worlds', [enter/3]).
:- set_prolog_flag(optimise, true).

/** <module> Query packs: many tests on many examples, in one call

An example is a state and a _subject_, which is usually an action. A test is a
list of literals. It may read the variables of a head, which matches the
subject, and of a root query, which has one solution in each state.

Cases is the text of a list of case(Parameters, Facts, Subjects).
*/

:- dynamic
    pack/3,                             % Pack, Groups, Common: run it once in each state
    binding/3,                          % Group, Subject, Read
    marks/4.                            % Group, Common, Read, Mark

%!  compile(+Pack, +World, +Text, -Nothing) is det.
%   Text is pack(Head, Query, Tests). Tests are numbered from 1. Any earlier
%   pack with the number Pack is dropped.

compile(Pack, World, Text, '') :-
    forall(( retract(( pack(Pack, Old, _) :- _ )), member(Key, Old) ),
           ( retractall(binding(Key, _, _)), retractall(marks(Key, _, _, _)) )),
    text_term(Text, pack(Head, Query, Tests)),
    term_variables(Query, Roots),
    term_variables(Head, Arguments),
    pack_goals(Arguments, Roots, Tests, Shared-Prologue, Groups),
    optimised(( foldl(assert_group(Pack, World, Head, Roots-Shared), Groups, Keys, 1, _),
                assertz(( pack(Pack, Keys, Roots-Shared) :-
                              root_solution(World, Query, Roots), World:Prologue ))
              )).

assert_group(Pack, World, Head, Common, group(Read, Mark, Goals), Key, Group, Next) :-
    Next is Group + 1,
    Key is Pack << 16 + Group,
    assertz(binding(Key, Head, Read)),
    forall(member(Goal, Goals), assertz(( marks(Key, Common, Read, Mark) :- World:Goal ))).

%!  cover(+Pack, +World, +Cases, -Text) is det.
%   For each subject of each case, Text has the numbers of the tests that hold,
%   as character codes, and then a code 0.

cover(Pack, World, CasesText, Text) :-
    text_term(CasesText, Cases),
    findall(Rows,
            ( member(case(Parameters, Facts, Subjects), Cases),
              enter(World, Parameters, Facts),
              guarded(without_chance(rows(Pack, Subjects, Rows)))
            ),
            Texts),
    atomics_to_string(Texts, Text).

rows(Pack, Subjects, Text) :-
    pack(Pack, Groups, Common),
    cells(Subjects, Groups, Keyed, Cells),
    keysort(Keyed, Sorted),
    fill(Sorted, Common),
    atomics_to_string(Cells, Text).

root_solution(World, Query, Roots) :-
    findall(Roots, World:Query, Found),
    (   sort(Found, [Roots])
    ->  true
    ;   fault(head(World:root(_)), "the root query ~p must have one solution in each state", [Query])
    ).

% A cell, still unbound, for each subject and group, keyed by what it depends on.
cells([], _, [], []).
cells([Subject|Subjects], Groups, Keyed0, Cells0) :-
    subject_cells(Groups, Subject, Keyed0, Keyed, Cells0, ["\u0000"|Cells]),
    cells(Subjects, Groups, Keyed, Cells).

subject_cells([], _, Keyed, Keyed, Cells, Cells).
subject_cells([Group|Groups], Subject, [[Group|Read]-Cell|Keyed0], Keyed, [Cell|Cells0], Cells) :-
    binding(Group, Subject, Read),
    !,
    subject_cells(Groups, Subject, Keyed0, Keyed, Cells0, Cells).

fill([], _).
fill([Key-Cell|Keyed0], Common) :-
    Key = [Group|Read],
    findall(Mark, marks(Group, Common, Read, Mark), Marks),
    atomics_to_string(Marks, Cell),
    share(Keyed0, Key, Cell, Keyed),
    fill(Keyed, Common).

share(Keyed0, Key, Cell, Keyed) :-
    (   Keyed0 = [Other-Same|Keyed1],
        Other == Key
    ->  Same = Cell,
        share(Keyed1, Key, Cell, Keyed)
    ;   Keyed = Keyed0
    ).

%!  numbers(+World, +Questions, +Cases, -Lines) is det.
%   Questions is the text of ask(Head, Query, [Variable-Literals, ...]). Lines has one for
%   each example. For each question it has the number of distinct values that Variable
%   takes, and then those values, in the order found.

numbers(World, Questions, CasesText, Lines) :-
    text_term(Questions, ask(Head, Query, Asked)),
    text_term(CasesText, Cases),
    term_variables(Query, Roots),
    maplist(question_goal, Asked, Goals),
    findall(Line,
            ( member(case(Parameters, Facts, Subjects), Cases),
              enter(World, Parameters, Facts),
              guarded(root_solution(World, Query, Roots)),
              member(Head, Subjects),
              guarded(without_chance(foldl(values(World), Goals, Row, []))),
              atomic_list_concat(Row, ' ', Atom),
              atom_string(Atom, Line)
            ),
            Lines).

question_goal(Variable-Literals, Variable-Goal) :- conjunction(Literals, Goal).

values(World, Variable-Goal, [Count|Row], Rest) :-
    findall(Variable, World:Goal, Found),
    ( Found = [_, _|_] -> list_to_set(Found, Values) ; Values = Found ),
    length(Values, Count),
    foldl(number_of(World, Goal), Values, Row, Rest).

number_of(World, Goal, Value, [Number|Rest], Rest) :-
    (   integer(Value)
    ->  Number = Value
    ;   number(Value), abs(Value) < inf
    ->  Number is float(Value)
    ;   number(Value)
    ->  ( Value > 0 -> Number = inf ; Value < 0 -> Number = '-inf' ; Number = nan )
    ;   fault(mention(World:Goal), "~p gives ~p where its declaration says number", [Goal, Value])
    ).
