:- module(rrl_dependencies,
          [ note_program/2,             % +Program, +File
            module_program/2,           % ?Module, ?Program
            load_text/4,                % +Module, +File, +Text, +Options
            own_file/4,                 % +Module, +Use, +Spec, -Path
            own_module/3,               % +Program, +Name, -Module
            with_own_modules/3,         % +Program, +Term0, -Term
            program_files/2,            % +Program, -Files
            program_aliases/2           % +Program, -Aliases
          ]).
:- use_module(library(lists), [member/2, memberchk/2]).
:- use_module(library(memfile), [insert_memory_file/3, new_memory_file/1, open_memory_file/4]).
:- use_module(library(readutil), [read_file_to_string/3, read_file_to_terms/3]).
:- use_module(library(terms), [mapsubterms/3]).

/** <module> The files and modules that a user's program loads

A Program is the module of its main file. It gets a copy of its own of every file
that is not a library, so that two programs, or two versions of one, never meet.

A program may name a file by an absolute path or an alias, which a copy in a run
folder cannot follow. The file MAIN.copies, beside that copy's main file, then has a
copy(Spec, RelativePath) for each such name.
*/

:- dynamic
    module_program/2,
    copy/3,                             % Program, Spec, Path
    uses/3,                             % Program, `source` or `data`, Path
    alias/3,                            % Program, Spec, Path
    loaded/1.                           % Source

%!  note_program(+Program, +File) is det.
%   Program is about to be loaded from its main File.

note_program(Program, File) :-
    atom_concat(File, '.copies', Copies),
    (   exists_file(Copies)
    ->  read_file_to_terms(Copies, Terms, [encoding(utf8)]),
        forall(member(copy(Spec, Relative), Terms),
               ( absolute_file_name(Relative, Path, [relative_to(File)]),
                 assertz(copy(Program, Spec, Path))
               ))
    ;   true
    ),
    assertz(module_program(Program, Program)).

%!  module_program(?Module, ?Program) is nondet.
%   Module is Program, or one of the modules that it has loaded.

%!  load_text(+Module, +File, +Text, +Options) is det.
%   Load Text as File. Prolog loads a source once, so the name ends in the program's.

load_text(Module, File, Text, Options) :-
    module_program(Module, Program),
    atomic_list_concat([File, #, Program], Source),
    % An included file takes this stream's encoding, which for open_string/2 may be Latin-1.
    new_memory_file(Memory),
    insert_memory_file(Memory, 0, Text),
    setup_call_cleanup(open_memory_file(Memory, read, In, [free_on_close(true)]),
                       ( set_stream(In, file_name(Source)),
                         load_files(Module:Source, [stream(In), silent(true)|Options])
                       ),
                       close(In)).

:- multifile user:prolog_load_file/2.

user:prolog_load_file(Module:Spec, Options) :-
    \+ memberchk(stream(_), Options),
    module_program(Module, Program),
    own_file(Module, source, Spec, Path),
    atomic_list_concat([Path, #, Program], Source),
    (   \+ loaded(Source)
    ->  assertz(loaded(Source)),
        read_file_to_string(Path, Text, [encoding(utf8), bom(true)]),
        load_text(Module, Path, Text, Options)
    ;   module_property(Loaded, file(Source))
    ->  '$import_from_loaded_module'(Loaded, Module, Options)
    ;   true
    ).

%!  own_file(+Module, +Use, +Spec, -Path) is semidet.
%   Module's program names the file Path, which exists and is no library. Use is
%   `source` or `data`.

own_file(Module, Use, Spec, Path) :-
    ground(Spec),
    module_program(Module, Program),
    ( prolog_load_context(directory, Directory) -> true ; working_directory(Directory, Directory) ),
    (   copy(Program, Spec, Path)
    ->  true
    ;   Use == data, atomic(Spec)       % as open/3 finds it
    ->  exists_file(Spec),
        working_directory(Current, Current),
        absolute_file_name(Spec, Path, [relative_to(Current)])
    ;   absolute_file_name(Spec, Path, [ file_type(prolog), access(read), relative_to(Directory),
                                         file_errors(fail) ]),
        \+ library_file(Path)
    ),
    remember(uses(Program, Use, Path)),
    (   Use == source, is_relative(Spec, Directory, Path)
    ->  true
    ;   remember(alias(Program, Spec, Path))
    ).

library_file(Path) :-
    ( current_prolog_flag(home, Folder) ; '$pack':pack(_, Folder) ),
    sub_atom(Path, 0, _, _, Folder).

is_relative(Spec, Directory, Path) :-
    format(atom(Joined), "~w/~w", [Directory, Spec]),
    absolute_file_name(Joined, Path, [file_type(prolog), access(read), file_errors(fail)]).

remember(Fact) :- ( call(Fact) -> true ; assertz(Fact) ).

%!  own_module(+Program, +Name, -Module) is det.
%   Module holds Program's module Name. It has that name unless the name is taken.

own_module(Program, Name, Module) :-
    (   module_property(Name, file(_))
    ->  renamed(Program, Name, Module)
    ;   Module = Name
    ),
    assertz(module_program(Module, Program)).

renamed(Program, Name, Module) :- atomic_list_concat([Name, '_', Program], Module).

%!  with_own_modules(+Program, +Term0, -Term) is det.
%   Where Term0 names a predicate in another program's module, Term names Program's own.

with_own_modules(Program, Term0, Term) :-
    (   module_program(Module, Other), Module \== Other, Other \== Program
    ->  mapsubterms(requalified(Program), Term0, Term)
    ;   Term = Term0
    ).

requalified(Program, Qualified, Module:Goal) :-
    nonvar(Qualified),
    Qualified = Name:Goal0,
    atom(Name),
    callable(Goal0),
    module_program(Name, Other),
    Other \== Program,
    functor(Goal0, Predicate, _),
    ( compound(Goal0) -> true ; '$c_current_predicate'(Predicate, Name:_) ),
    renamed(Program, Name, Module),
    with_own_modules(Program, Goal0, Goal).

%!  program_files(+Program, -Files) is det.
%!  program_aliases(+Program, -Aliases) is det.
%   Files has a [Path, Use] for each file but the main one. Aliases has a [Spec, Path]
%   for each name that does not lead from the file that uses it; Spec is text.

program_files(Program, Files) :-
    findall([Path, Use], uses(Program, Use, Path), Found),
    sort(Found, Files).

program_aliases(Program, Aliases) :-
    findall([Text, Path], ( alias(Program, Spec, Path), term_to_atom(Spec, Text) ), Aliases).
