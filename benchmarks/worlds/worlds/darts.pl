% A leg of darts: bring the score to exactly 0, ending on a double. A dart that would leave 1 or less
% in any other way does not count. Doubles and trebles often land in the single. Each dart costs 1.
parameter(score, 60, 'Highest starting score; the lowest is half of it').
parameter(sectors, 10, 'Numbers on the board').

fluent(remaining(number)).
fluent(worth(bed, number)).
fluent(double(bed)).
fluent(treble(bed)).
action(aim(bed)).
background(would_leave(+bed, number)).
background(even_after(+bed)).

would_leave(Bed, Rest) :- remaining(Score), worth(Bed, Points), Rest is Score - Points.
even_after(Bed) :- would_leave(Bed, Rest), Rest mod 2 =:= 0.

start([remaining(Score)|Board]) :-
    parameter_value(score, High), Low is max(2, High // 2), random_between(Low, High, Score),
    parameter_value(sectors, Sectors),
    findall(Fact,
            ( between(1, Sectors, N), Twice is 2 * N, Thrice is 3 * N,
              member(Fact, [worth(s(N), N), worth(d(N), Twice), double(d(N)), worth(t(N), Thrice), treble(t(N))]) ),
            Board).

legal(aim(Bed)) :- worth(Bed, _).

lands(s(N), s(N)).
lands(d(N), Bed) :- ( maybe(0.6) -> Bed = d(N) ; Bed = s(N) ).
lands(t(N), Bed) :- ( maybe(0.5) -> Bed = t(N) ; Bed = s(N) ).

effect(aim(Target), [remaining(Score)], [remaining(Next)], -1) :-
    remaining(Score), lands(Target, Bed), would_leave(Bed, Rest),
    ( ( Rest > 1 ; Rest =:= 0, double(Bed) ) -> Next = Rest ; Next = Score ).

terminal :- remaining(0).
