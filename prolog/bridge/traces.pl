:- module(rrl_traces,
          [ open_terms/2,               % +Text, -Stream
            next_term/3,                % +Stream, +File, -Parts
            close_terms/2,              % +Stream, -Nothing
            changes/3,                  % +Before, +After, -Changes
            first_state/4,              % +World, +Parameters, +Facts, -Reply
            next_state/5,               % +World, +Parameters, +Facts, +Changes, -Reply
            suits_root/5,               % +World, +Own, +Parameters, +Facts, -Truth
            certain_step/5              % +World, +Parameters, +Facts, +Action, -Reply
          ]).
:- use_module(library(apply), [exclude/3, foldl/4, include/3, maplist/3]).
:- use_module(library(gensym), [gensym/2]).
:- use_module(library(lists), [append/3, member/2, memberchk/2, selectchk/3]).
:- use_module(library(ordsets), [ord_subtract/3]).
:- use_module('../runtime/declarations', [must_be_declared/4, defines/2]).
:- use_module('../runtime/faults', [fault/3]).
:- use_module('../runtime/guard', [guarded/1]).
:- use_module('../runtime/world', [current_state/2, set_state/2, take_action/3]).
:- use_module(reading, [read_data_term/5]).
:- use_module(serve, [quoted/2, text_term/2]).
:- use_module(worlds, [describe/3, enter/3]).

/** <module> Traces: reading their terms, and rebuilding their states

A trace is data. Nothing in it is ever called. Terms cross to Python as text,
and a reply that describes a state is that of worlds.pl.

A change is `-Fact`, `+Fact`, or a bare Fact, which takes the place of all the
facts of its predicate.
*/

%!  open_terms(+Text, -Stream) is det.
%!  close_terms(+Stream, -Nothing) is det.
%   Stream is the alias of a stream that reads Text.

open_terms(Text, Stream) :-
    open_string(Text, In),
    gensym(rrl_trace_, Stream),
    set_stream(In, alias(Stream)).

close_terms(Stream, '') :- close(Stream).

%!  next_term(+Stream, +File, -Parts) is det.
%   Parts are the next term's line number, its name and its arguments.

next_term(Stream, File, [Line|Texts]) :-
    read_data_term(Stream, File, [variable_names(Names)], Term, Line),
    (   ground(Term)
    ->  Term =.. Parts,
        maplist(quoted, Parts, Texts)
    ;   ( Names = [Name=_|_] -> true ; Name = '_' ),
        fault(File:Line, "~w is a variable; names start with a small letter", [Name])
    ).

%!  changes(+Before, +After, -Changes) is det.
%   Changes lead from one sorted list of facts to another. All three are text.

changes(BeforeText, AfterText, Text) :-
    text_term(BeforeText, Before),
    text_term(AfterText, After),
    ord_subtract(Before, After, Deleted),
    ord_subtract(After, Before, Added),
    include(replaces(After, Deleted), Added, Bare),
    findall(Change, (   member(Fact, Deleted), \+ has_kin(Bare, Fact), Change = -Fact
                    ;   member(Fact, Added), \+ memberchk(Fact, Bare), Change = +Fact
                    ;   member(Change, Bare)
                    ), Changes),
    maplist(quoted, Changes, Texts),
    atomic_list_concat(Texts, ', ', Inside),
    atomic_list_concat(['[', Inside, ']'], Text).

replaces(After, Deleted, Fact) :-
    has_kin(Deleted, Fact),
    include(has_kin([Fact]), After, [_]),
    \+ signed(Fact).

signed(+_).
signed(-_).

% Some member of Facts is of the same predicate as Fact.
has_kin(Facts, Fact) :-
    functor(Fact, Name, Arity),
    functor(Kin, Name, Arity),
    memberchk(Kin, Facts).

%!  first_state(+World, +Parameters, +Facts, -Reply) is det.
%   Describe the state that starts an episode.

first_state(World, Parameters, FactsText, Reply) :-
    text_term(Parameters, Values),
    (   is_list(Values),
        forall(member(Value, Values), Value = (_=_))
    ->  true
    ;   fault([], "an episode starts with a list of parameters, as in [size=3], not ~w", [Parameters])
    ),
    forall(( member(Name=_, Values), \+ World:parameter(Name, _, _) ),
           fault([], "the world has no parameter ~q", [Name])),
    text_term(FactsText, Facts),
    enter(World, Parameters, '[]'),
    arrive(World, Facts, Reply).

%!  next_state(+World, +Parameters, +Facts, +Changes, -Reply) is det.
%   Describe the state that Changes lead to.

next_state(World, Parameters, FactsText, ChangesText, Reply) :-
    enter(World, Parameters, FactsText),
    current_state(World, Before),
    text_term(ChangesText, Changes),
    (   is_list(Changes)
    ->  true
    ;   fault([], "the changes must be a list, not ~w", [ChangesText])
    ),
    exclude(signed, Changes, Bare),
    foldl(delete, Changes, Before, Left),
    exclude(has_kin(Bare), Left, Kept),
    findall(Fact, ( member(+Fact, Changes) ; member(Fact, Bare) ), Added),
    append(Added, Kept, After),
    arrive(World, After, Reply).

delete(Change, Facts0, Facts) :-
    (   Change = -Fact
    ->  (   selectchk(Fact, Facts0, Facts)
        ->  true
        ;   fault([], "~q cannot be deleted: it does not hold here", [Fact])
        )
    ;   Facts = Facts0
    ).

arrive(World, Facts, Reply) :-
    must_be_declared(Facts, World, fluent, input),
    set_state(World, Facts),
    guarded(describe(World, 0, Reply)).

%!  suits_root(+World, +Own, +Parameters, +Facts, -Truth) is det.
%   Truth says whether the root query that World has under its Own parameters holds in a state.

suits_root(World, Own, Parameters, Facts, Truth) :-
    enter(World, Own, '[]'),
    ( guarded(World:root(Query)) -> true ; Query = true ),
    enter(World, Parameters, Facts),
    ( guarded(World:Query) -> Truth = true ; Truth = false ).

%!  certain_step(+World, +Parameters, +Facts, +Action, -Reply) is det.
%   Describe what a legal Action leads to. Reply is empty if chance has a part
%   in that, or if the world's dynamics are not in Prolog.

certain_step(World, Parameters, Facts, ActionText, Reply) :-
    enter(World, Parameters, Facts),
    text_term(ActionText, Action),
    random_property(state(Before)),
    (   once(( defines(World, effect(_, _, _)) ; defines(World, effect(_, _, _, _)) )),
        guarded(take_action(World, Action, Reward)),
        random_property(state(After)),
        Before == After
    ->  guarded(describe(World, Reward, Reply))
    ;   Reply = []
    ).
