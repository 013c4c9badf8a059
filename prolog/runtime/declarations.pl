:- module(rrl_declarations,
          [ read_declarations/1,        % +World
            contract/2,                 % ?Head, ?Use
            offers/2,                   % +World, ?Head
            reserved/1,                 % ?Head
            shape/3,                    % ?Term, +World, ?Kind
            declaration/3,              % +World, ?Kind, -Declaration
            must_be_declared/4,         % +Terms, +World, +Kind, +Source
            defines/2                   % +Module, +Head
          ]).
:- use_module(library(lists), [member/2, memberchk/2]).
:- use_module(faults, [fault/3]).
:- use_module(limits, [exceeded/2]).
:- use_module(state, [declare_fluents/2]).
:- use_module(types, [slots/3]).

/** <module> What a world declares: fluents, background predicates and actions
*/

%!  shape(?Term, +World, ?Kind) is nondet.
%   Term matches one of World's declarations of this Kind.

:- dynamic shape/3.

%!  read_declarations(+World) is det.
%   Check the declarations of a world just loaded, and set up its state. The
%   optional predicates that it leaves out have no solutions.

read_declarations(World) :-
    forall(contract(Head, empty), provide(World, Head)),
    forall(declaration(World, Kind, Declaration), note(World, Kind, Declaration)),
    findall(Name/Arity, (shape(Fluent, World, fluent), functor(Fluent, Name, Arity)), Fluents),
    declare_fluents(World, Fluents),
    forall(declaration(World, background, Background), must_be_defined(World, Background)).

%!  contract(?Head, ?Use) is nondet.
%   Head is a predicate that a world may define for rrl. Use is `empty` if it has no
%   solutions when left out, and `asked` if rrl first asks whether it is there. One that
%   is `free` may be a fluent or a background predicate instead.

contract(Head, empty) :-
    member(Head, [ parameter(_, _, _), default(_, _), fluent(_), background(_), action(_),
                   constant(_, _), subtype(_, _), root(_), rmode(_), lookahead(_, _),
                   effect(_, _, _), effect(_, _, _, _), reward(_, _), terminal ]).
contract(Head, asked) :-
    member(Head, [start(_), legal(_), solved, optimal_steps(_), expert(_)]).
contract(Head, free) :-
    member(Head, [ foreseeable, sprite(_, _, _, _, _), caption(_), key(_, _), type(_),
                   max_lookahead(_), timer(_) ]).

%!  offers(+World, ?Head) is nondet.
%   World defines Head, a predicate of the contract, in that sense.

offers(World, Head) :-
    contract(Head, Use),
    defines(World, Head),
    \+ ( Use == free, compound(Head), shape(Head, World, Kind), Kind \== action ).

%!  reserved(?Head) is nondet.
%   No fluent may have this name.

reserved(Head) :-
    (   contract(Head, Use), Use \== free
    ;   member(Head, [ parameter_value(_, _), q_value(_, _), p_value(_, _), policy_rule(_, _),
                       best_action(_, _), value(_, _, _), why(_, _, _), why_not(_, _, _) ])
    ).

provide(World, Head) :-
    (   defines(World, Head)
    ->  true
    ;   functor(Head, Name, Arity),
        dynamic(World:Name/Arity)
    ).

%!  defines(+Module, +Head) is semidet.
%   Module itself has clauses for Head's predicate.

defines(Module, Head) :-
    '$c_current_predicate'(_, Module:Head),
    \+ predicate_property(Module:Head, imported_from(_)),
    predicate_property(Module:Head, number_of_clauses(Count)),
    Count > 0,
    !.

%!  declaration(+World, ?Kind, -Declaration) is nondet.
%   Kind is `fluent`, `background` or `action`.

declaration(World, Kind, Declaration) :-
    member(Kind, [fluent, background, action]),
    call(World:Kind, Declaration).

note(World, Kind, Declaration) :-
    (   declaration_fault(World, Kind, Declaration, Problem)
    ->  Clause =.. [Kind, Declaration],
        fault(head(World:Clause), "~p: ~w", [Clause, Problem])
    ;   slots(Declaration, Shape, _),
        assertz(shape(Shape, World, Kind))
    ).

declaration_fault(_, _, Declaration, Problem) :-
    \+ ( callable(Declaration), ground(Declaration) ),
    Problem = 'a declaration is a name with the types of its arguments, as in on(block, place)'.
declaration_fault(_, Kind, Declaration, Problem) :-
    Kind \== action,
    functor(Declaration, Name, Arity),
    functor(Head, Name, Arity),
    (   reserved(Head),
        \+ ( Kind == background, memberchk(Head, [solved, terminal]) )
    ;   Kind == fluent,
        current_predicate(system:Name/Arity),
        predicate_property(system:Head, implementation_module(Module)),
        module_property(Module, class(system))
    ),
    format(atom(Problem), "the name ~q is taken by Prolog or by rrl; choose another", [Name/Arity]).
declaration_fault(World, fluent, Declaration, Problem) :-
    functor(Declaration, Name, Arity),
    functor(Head, Name, Arity),
    (   defines(World, Head)
    ->  fault(head(World:Head),
              "the fluent ~q may not have clauses: put its facts in start/1, or declare it as background",
              [Name/Arity])
    ;   '$c_current_predicate'(_, World:Head),          % in the module itself, not inherited
        predicate_property(World:Head, imported_from(Library)),
        format(atom(Problem), "~q is imported from ~w; choose another name", [Name/Arity, Library])
    ).

must_be_defined(World, Declaration) :-
    functor(Declaration, Name, Arity),
    functor(Head, Name, Arity),
    (   predicate_property(World:Head, defined)
    ->  true
    ;   fault(head(World:background(Declaration)),
              "the background predicate ~q is not defined", [Name/Arity])
    ).

%!  must_be_declared(+Terms, +World, +Kind, +Source) is det.
%   Terms is a list of ground terms, each declared as a Kind. Source is the head
%   that gave them, or `input` if they come from outside the world.

must_be_declared(Terms, World, Kind, Source) :-
    (   exceeded(Terms, Limit)
    ->  source_place(Source, World, Place, Origin),
        fault(Place, "~w ~w", [Origin, Limit])
    ;   ground(Terms),
        all_declared(Terms, World, Kind)
    ->  true
    ;   source_place(Source, World, Place, Origin),
        (   \+ is_list(Terms)
        ->  fault(Place, "~w ~p, where a list is needed", [Origin, Terms])
        ;   member(Term, Terms),
            \+ ground(Term)
        ->  fault(Place, "~w the ~w ~p, which is not ground", [Origin, Kind, Term])
        ;   member(Term, Terms),
            \+ shape(Term, World, Kind)
        ->  findall(Known, declaration(World, Kind, Known), Declared),
            (   Source == input
            ->  Mention = []
            ;   Mention = [mention(World:Term), Place]
            ),
            fault(Mention, "~w ~p, which is not a declared ~w; those are ~p",
                  [Origin, Term, Kind, Declared])
        )
    ).

all_declared([], _, _).
all_declared([Term|Terms], World, Kind) :-
    shape(Term, World, Kind),
    !,
    all_declared(Terms, World, Kind).

source_place(input, _, [], 'the input has') :- !.
source_place(Head, World, head(World:Head), Origin) :-
    functor(Head, Name, Arity),
    format(atom(Origin), "~q gives", [Name/Arity]).
