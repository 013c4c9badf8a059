% A sawmill cuts ordered lengths from boards of length 20. What is left of a board goes on the
% rack for later cuts. Each new board costs 1.
parameter(orders, 8, 'Lengths to cut').

fluent(ordered(piece, number)).
fluent(offcut(board, number)).
action(cut_new(piece)).
action(cut_offcut(piece, board)).

start(Facts) :-
    parameter_value(orders, Count),
    findall(ordered(piece(I), Length), ( between(1, Count, I), random_between(3, 14, Length) ), Facts).

legal(cut_new(Piece)) :- ordered(Piece, _).
legal(cut_offcut(Piece, Board)) :- ordered(Piece, Length), offcut(Board, Spare), Length =< Spare.

% A board is named after the first piece cut from it.
effect(cut_new(piece(I)), [ordered(piece(I), Length)], Racked, -1) :-
    ordered(piece(I), Length),
    racked(board(I), 20, Length, Racked).
effect(cut_offcut(Piece, Board), [ordered(Piece, Length), offcut(Board, Spare)], Racked, 0) :-
    ordered(Piece, Length), offcut(Board, Spare),
    racked(Board, Spare, Length, Racked).

racked(Board, Before, Cut, Racked) :-
    After is Before - Cut,
    ( After > 0 -> Racked = [offcut(Board, After)] ; Racked = [] ).

terminal :- \+ ordered(_, _).
