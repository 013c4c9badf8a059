% Cut the longest piece first, from the shortest offcut that will do.
expert(Action) :-
    aggregate_all(max(Length, P), ordered(P, Length), max(Longest, Piece)),
    (   aggregate_all(min(Spare, B), ( offcut(B, Spare), Spare >= Longest ), min(_, Board))
    ->  Action = cut_offcut(Piece, Board)
    ;   Action = cut_new(Piece)
    ).
