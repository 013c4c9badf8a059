:- module(rrl_dialect, []).
:- set_module(base(system)).
:- use_module(concepts).
:- use_module(moves, except([map_size/3, forget_map/0])).
:- use_module(dependencies, []).

/** <module> What every user's program inherits

These expansions let the same file load many times in one process, note the files
that it needs, and keep it from ending that process or from hiding an exceeded limit.
It may also call concepts.pl and moves.pl. Those have second names, such as rrl_steps_to, for
a world that uses a first one itself. Everything defined here is visible to users' code, hence the
names that start with `$`.
*/

:- op(200, fy, +-).
:- op(200, fy, #).

:- forall(( lists:member(Library, [rrl_concepts, rrl_moves]),
            predicate_property(Library:Goal, meta_predicate(Modes)),
            predicate_property(rrl_dialect:Goal, imported_from(Library))
          ),
          ( Goal =.. [Name|Arguments], Modes =.. [_|Marks], atom_concat(rrl_, Name, Second),
            Alias =.. [Second|Arguments], Marked =.. [Second|Marks],
            meta_predicate(Marked),
            compile_aux_clauses([(Alias :- Goal)])
          )).

'$halt' :-
    throw(error(permission_error(call, procedure, halt), context(_, 'it would end the program'))).

'$pass_on'(Error) :-
    (   (   Error == inference_limit_exceeded
        ;   subsumes_term(error(resource_error(_), _), Error)
        ;   subsumes_term(error(permission_error(call, procedure, halt), _), Error)
        )
    ->  throw(Error)
    ;   true
    ).

'$loads'(consult(File), File).
'$loads'(ensure_loaded(File), File).
'$loads'([File], File).

% Each of these reads the file that is its first argument.
'$reads'(Goal) :-
    (   ( Goal = open(_, Mode, _) ; Goal = open(_, Mode, _, _) )
    ->  Mode == read
    ;   functor(Goal, Name, Arity),
        lists:memberchk(Name/Arity, [ see/1, csv_read_file/2, csv_read_file/3,
                                      csv_read_file_row/3, read_file_to_codes/3,
                                      read_file_to_string/3, read_file_to_terms/3 ])
    ).

'$read_file'(Module:Name, Spec, Rest) :-
    ( rrl_dependencies:own_file(Module, data, Spec, Path) -> true ; Path = Spec ),
    Goal =.. [Name, Path|Rest],
    call(Module:Goal).

% The main file's header is dropped, since the program is a module already.
'$expanded'((:- module(Name, Exports)), _, Program, Directives) :-
    !,
    (   nb_current(rrl_main_source, Source), prolog_load_context(source, Source)
    ->  findall((:- op(P, T, N)), lists:member(op(P, T, N), Exports), Directives)
    ;   rrl_dependencies:own_module(Program, Name, Module),
        Directives = [(:- module(Module, Exports)), (:- set_module(base(Program)))]
    ).
'$expanded'((:- encoding(_)), _, _, []) :- !.           % every file is read as UTF-8
'$expanded'((:- include(Spec)), Module, _, (:- include(Path))) :-
    !,
    rrl_dependencies:own_file(Module, source, Spec, Path).
% A plain file is included, so that a predicate's clauses may be spread over files.
'$expanded'((:- Directive), Module, _, Included) :-
    '$loads'(Directive, Spec),
    rrl_dependencies:own_file(Module, source, Spec, Path),
    % Reading terms here would make the loader lose its place.
    setup_call_cleanup(open(Path, read, In), read_string(In, _, Text), close(In)),
    \+ ( lists:member(Header, [":- module(", ":-module("]), sub_string(Text, _, _, _, Header) ),
    !,
    prolog_load_context(source, Source),
    ( source_file_property(Source, includes(Path, _)) -> Included = [] ; Included = (:- include(Path)) ).
'$expanded'(Term0, _, Program, Term) :-
    rrl_dependencies:with_own_modules(Program, Term0, Term),
    Term \== Term0.

term_expansion(Term0, Term) :-
    prolog_load_context(source, Source),
    sub_atom(Source, _, _, _, '#rrl_'),         % not a library that the program loads
    prolog_load_context(module, Module),
    rrl_dependencies:module_program(Module, Program),
    '$expanded'(Term0, Module, Program, Term).

goal_expansion(Goal, '$read_file'(Module:Name, Spec, Rest)) :-
    '$reads'(Goal),
    Goal =.. [Name, Spec|Rest],
    prolog_load_context(module, Module),
    ignore(rrl_dependencies:own_file(Module, data, Spec, _)).    % note it, even if never called

% The `true` keeps the caller's frame, and so its line, on the stack.
goal_expansion(halt, ('$halt', true)).
goal_expansion(halt(_), ('$halt', true)).
goal_expansion(catch(Goal, Error, Recover), catch(Goal, Ball, Handler)) :-
    \+ subsumes_term(('$pass_on'(_), _), Recover),
    Handler = ('$pass_on'(Ball), ( Ball = Error -> Recover ; throw(Ball) )).
