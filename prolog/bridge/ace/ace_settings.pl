:- module(rrl_ace_settings,
          [ target/4,                   % +File, +Terms, -Target, -Head
            options/4,                  % +File, +Terms, -Options, -Notes
            setting/2,                  % +Terms, ?Setting
            note/4                      % +Place, +Format, +Arguments, -Note
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [member/2, memberchk/2, reverse/2]).
:- use_module('../../runtime/faults', [fault/3, place_text/2]).

/** <module> What a .s file says, apart from its language

Terms is a list of Term-Line. Of a setting given twice, the last counts.
*/

%!  setting(+Terms, ?Setting) is semidet.
%   Setting is a Term-Line, and the last such in Terms.

setting(Terms, Setting) :-
    reverse(Terms, Reversed),
    memberchk(Setting, Reversed).

%!  note(+Place, +Format, +Arguments, -Note) is det.
%   Note is the text of a warning, worded as by fault/3.

note(Place, Format, Arguments0, Note) :-
    copy_term(Arguments0, Arguments),
    numbervars(Arguments, 0, _, [singletons(true)]),
    place_text(Place, Where),
    format(string(Text), Format, Arguments),
    string_concat(Where, Text, Note).

%!  options(+File, +Terms, -Options, -Notes) is det.
%   Options has a [Line, Name, Value] for each setting of TILDE itself.
%   Notes name each term that could not change the tree.
%   @error Any other term that is not honoured.

options(File, Terms, Options, Notes) :-
    findall([Line, Name, Value], ( member(Term-Line, Terms), option(Term, Name, Value) ), Options),
    findall(Note, ( member(Term-Line, Terms), \+ honoured(Term, Terms), ignored(Term, File:Line, Note) ),
            Notes).

ignored(Term, Place, Note) :-
    functor(Term, Name, _),
    (   harmless(Name)
    ->  note(Place, "the setting ~p has no effect", [Term], Note)
    ;   fault(Place, "the setting ~p is not supported, and could change the tree; remove it", [Term])
    ).

% These concern ACE's speed, its output or its other learners. Types need typed_language(yes).
harmless(Name) :-
    memberchk(Name, [ use_packs, use_transformations, query_batch_size, resume, talking,
                      output_options, write_predictions, report_timings, execute, random_seed,
                      minfreq, warmr_maxdepth, warmr_assoc, type ]).

option(Term, Name, Value) :-
    compound(Term),
    compound_name_arguments(Term, Name, [Value]),
    (   memberchk(Name, [minimal_cases, confidence_level, ftest, max_depth])
    ;   ground(Term),
        memberchk(Term, [heuristic(gain), heuristic(gainratio), pruning(c45), pruning(none)])
    ),
    !.

honoured(Term, _) :- option(Term, _, _).
honoured(Term, _) :-
    member(Known, [ rmode(_), lookahead(_, _), max_lookahead(_), classes(_), predict(_), root(_),
                    tilde_mode(_), typed_language(yes), typed_language(no),
                    load(examples), load(models), load(key), to_be_discretized(_, _),
                    sampling_strategy(none), discretization(none), prune_rules(false),
                    exhaustive_lookahead(0), accuracy(1), accuracy(1.0) ]),
    subsumes_term(Known, Term).
honoured(type(_), Terms) :- setting(Terms, typed_language(Typed)-_), Typed == yes.
honoured(euclid(Goal, _), Terms) :-
    findall(x, member(euclid(_, _)-_, Terms), [_]),
    \+ ( setting(Terms, predict(Marked)-_), \+ same_predicate(Marked, Goal) ).

same_predicate(First, Second) :- functor(First, Name, Arity), functor(Second, Name, Arity).

%!  target(+File, +Terms, -Target, -Head) is det.
%   Target is as `ace_examples.pl` describes it, and Head is the mode of its subject.

target(File, Terms, target(Goal, Subject, Value, Kind), mode([Subject], Slots, 0, 0)) :-
    kind(File, Terms, Stated),
    (   setting(Terms, predict(Marked)-Line)
    ->  (   compound(Marked),
            Marked =.. [Name|Marks],
            arguments(Marks, Arguments, Slots, [Value])
        ->  Goal =.. [Name|Arguments],
            maplist(arg(1), Slots, Keys),
            Subject =.. [Name|Keys],
            Kind = Stated
        ;   fault(File:Line, "predict/1 needs one output, as in predict(machine(+key, -class))", [])
        )
    ;   setting(Terms, euclid(Goal, Value)-Line)
    ->  (   compound(Goal), term_variables(Goal, Variables), Variables == [Value]
        ->  functor(Goal, Subject, _), Slots = [], Kind = number
        ;   fault(File:Line, "euclid/2 needs one variable, as in euclid(price(X), X)", [])
        )
    ;   Stated == number
    ->  setting(Terms, tilde_mode(_)-Line),
        fault(File:Line, "regression needs a target, as in predict(price(-number))", [])
    ;   Goal = Value, Subject = class, Slots = [],
        ( Stated == class -> Kind = classes([pos, neg]) ; Kind = Stated )
    ).

kind(File, Terms, Kind) :-
    (   setting(Terms, tilde_mode(Mode)-Line),
        Mode \== classify
    ->  (   Mode == regression
        ->  Kind = number
        ;   fault(File:Line, "tilde_mode(~p) is not supported: use classify or regression", [Mode])
        )
    ;   setting(Terms, classes(Classes)-Line)
    ->  (   is_list(Classes), Classes \== [], maplist(ground, Classes)
        ->  Kind = classes(Classes)
        ;   fault(File:Line, "classes/1 needs a list of names, as in classes([pos, neg])", [])
        )
    ;   Kind = class
    ).

arguments([], [], [], []).
arguments([Mark|Marks], [Argument|Arguments], Slots0, Values0) :-
    nonvar(Mark),
    (   ( Mark = +Type ; Mark == (+) )
    ->  ( atom(Type) -> Named = Type ; Named = any ),
        Slots0 = [slot(Argument, either, Named)|Slots], Values0 = Values
    ;   ( Mark = -_ ; Mark == (-) )
    ->  Slots0 = Slots, Values0 = [Argument|Values]
    ;   ground(Mark), Argument = Mark, Slots0 = Slots, Values0 = Values
    ),
    arguments(Marks, Arguments, Slots, Values).
