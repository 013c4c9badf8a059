:- module(test_tetris, []).
:- use_module(library(plunit)).
:- use_module('../../prolog/runtime/world').

:- dynamic tetris/1.
:- prolog_load_context(directory, Here),
   directory_file_path(Here, '../../prolog/worlds/tetris.pl', File),
   load_world(File, World),
   assertz(tetris(World)).

in_world(Goal) :-
    tetris(World),
    call(World:Goal).

started(Parameters) :-
    tetris(World),
    set_parameters(World, Parameters),
    start_state(World).

% Rows picture the whole board, from the top.
given(Piece, Rows) :-
    picture_board(Rows, Board),
    tetris(World),
    set_state(World, [Board, piece(Piece)]).

picture_board(Rows, board(Height, Columns)) :-
    length(Rows, Height),
    Rows = [Top|_],
    findall(Bits,
            ( sub_atom(Top, X, 1, _, _),
              aggregate_all(sum(1 << (Height - Y)),
                            ( nth1(Y, Rows, Row), sub_atom(Row, X, 1, _, '#') ),
                            Bits)
            ),
            Columns).

shows(Rows) :-
    picture_board(Rows, Board),
    in_world(Board).

play(Action, Reward) :-
    tetris(World),
    take_action(World, Action, Reward).

actions(Actions) :-
    tetris(World),
    legal_actions(World, Actions).

ragged(Piece) :-
    given(Piece, [ '......',
                   '......',
                   '#.....',
                   '#...#.',
                   '..#.#.',
                   '###.##' ]).

notch(Piece) :-
    given(Piece, [ '.....',
                   '.....',
                   '.....',
                   '#....',
                   '###..',
                   '###..' ]).

% The top row could be filled, but only by a piece that sticks out.
brim :-
    given(t, [ '###.',
               '#.##',
               '#.##',
               '#.##' ]).

features(Orientation, Column, Values) :-
    findall(Value,
            ( member(Name, [ landing_height, eroded_cells, row_transitions, column_transitions,
                             holes, wells, hole_depth, rows_with_holes ]),
              Goal =.. [Name, Orientation, Column, Value],
              in_world(Goal)
            ),
            Values).

:- begin_tests(tetris_rules).

test(placements, Counts == [o-9, i-17, s-17, z-17, t-34, j-34, l-34]) :-
    findall(Piece-Count,
            ( member(Piece, [o, i, s, z, t, j, l]),
              given(Piece, ['..........', '..........', '..........', '..........']),
              actions(Actions),
              length(Actions, Count)
            ),
            Counts).

test(start_size, Board == board(7, [0, 0, 0, 0, 0])) :-
    started([width=5, height=7]),
    Board = board(_, _),
    in_world(Board).

test(hidden_preview, fail) :-
    started([preview=0]),
    in_world(next_piece(_)).

test(preview_comes_next, Piece == Next) :-
    started([preview=1]),
    in_world(next_piece(Next)),
    play(drop(1, 1), _),
    in_world(piece(Piece)).

test(bad_parameter, [ forall(member(Bad, [width=3, height=0, height=tall, preview=2])),
                      throws(error(_, context(_, Name))) ]) :-
    Bad = (Name=_),
    started([Bad]).

test(piece_rests_on_the_first_cell_it_meets, Reward == 0) :-
    ragged(i),
    play(drop(1, 2), Reward),
    shows([ '......',
            '......',
            '#####.',
            '#...#.',
            '..#.#.',
            '###.##' ]).

test(rows_apart_are_cleared, Reward == 2) :-
    given(i, [ '....',
               '#...',
               '###.',
               '.##.',
               '###.' ]),
    play(drop(2, 4), Reward),
    shows([ '....',
            '....',
            '....',
            '#..#',
            '.###' ]).

test(losing_moves_are_closed_while_another_is_open, Actions == [drop(1, 3)]) :-
    given(o, [ '....',
               '##..',
               '##..',
               '##..' ]),
    actions(Actions).

test(sticking_out_ends_the_game_before_clearing, Reward-Status == 0-([]-false)) :-
    brim,
    in_world(once(legal(drop(4, 3)))),
    play(drop(4, 3), Reward),
    tetris(World),
    status(World, Actions, Solved),
    Status = Actions-Solved.

test(expert_fills_the_notch, Action == drop(1, 4)) :-
    notch(o),
    in_world(expert(Action)).

test(each_action_has_a_key, Keyed == Actions) :-
    ragged(t),
    actions(Actions),
    findall(Action, in_world(key(_, Action)), Keyed).

test(picture, all(X-Y == [0-7, 0-8, 0-9, 1-8, 1-9, 2-8, 2-9])) :-
    notch(o),
    in_world(sprite(X, Y, square, slategray, '')).

test(caption, Text == 'piece o') :-
    notch(o),
    in_world(caption(Text)).

:- end_tests(tetris_rules).

:- begin_tests(tetris_background).

test(blockwidth, Width == 4) :- ragged(i), in_world(blockwidth(1, Width)).

test(blockheight, Height == 3) :- ragged(t), in_world(blockheight(2, Height)).

test(topBlock, all(Row == [4, 1, 2, 0, 3, 1])) :- ragged(o), in_world(topBlock(_, Row)).

test(rowSmaller, all(Low == [2, 4, 6])) :- ragged(o), in_world(rowSmaller(Low, 3)).

test(holeCovered, all(Column == [1])) :- ragged(o), in_world(holeCovered(Column)).

test(holeDepth, all(Depth == [2, 0, 0, 0, 0, 0])) :- ragged(o), in_world(holeDepth(_, Depth)).

test(fits, all(Column == [2, 4])) :-
    notch(o),
    in_world((legal(drop(1, Column)), fits(1, Column))).

test(fits_a_step, all(Orientation-Column == [2-2])) :-
    given(s, ['....', '....', '....', '.#..']),
    in_world((legal(drop(Orientation, Column)), fits(Orientation, Column))).

test(increasesHeight, all(Column == [1, 2, 3])) :-
    notch(o),
    in_world((legal(drop(1, Column)), increasesHeight(1, Column))).

test(cleared_rows_offset_height, fail) :-
    given(o, ['....', '....', '....', '##..']),
    in_world(increasesHeight(1, 3)).

test(fillsRow, all(Orientation-Column == [4-4])) :-
    notch(j),
    in_world((legal(drop(Orientation, Column)), fillsRow(Orientation, Column))).

test(fillsDouble, all(Column == [4])) :-
    notch(o),
    in_world((legal(drop(1, Column)), fillsDouble(1, Column))).

test(one_row_is_no_double, fail) :- notch(j), in_world(fillsDouble(4, 4)).

test(endsGame) :- brim, in_world(endsGame(4, 3)).

test(a_full_height_stack_is_no_loss, fail) :- ragged(o), in_world(endsGame(1, 1)).

test(features_with_new_holes, Values == [3.5, 0, 20, 10, 3, 11, 4, 2]) :-
    ragged(o),
    features(1, 3, Values),
    play(drop(1, 3), _),
    shows([ '......',
            '......',
            '#.##..',
            '#.###.',
            '..#.#.',
            '###.##' ]).

test(features_after_clearing, Values == [1.5, 8, 12, 5, 0, 0, 0, 0]) :-
    notch(o),
    features(1, 4, Values).

test(features_follow_the_piece, Heights == [1.5, 2.5]) :-
    findall(Height,
            ( member(Piece-Orientation, [o-1, i-2]),
              notch(Piece),
              in_world(landing_height(Orientation, 4, Height))
            ),
            Heights).

:- end_tests(tetris_background).
