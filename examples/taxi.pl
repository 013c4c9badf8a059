% Gymnasium's Taxi. The dynamics and the rewards are the environment's own; see taxi.py.

parameter(is_rainy, false, 'Whether one move in five slips sideways').

default(max_steps, 200).

fluent(taxi(term, term)).               % its row and column, which tests do not read
fluent(waiting(stop)).                  % where the passenger is, if not aboard
fluent(aboard).
fluent(destination(stop)).

action(move(direction)).
action(pickup).
action(dropoff).

background(at(stop)).
background(nearer(+direction, stop)).
background(blocked(direction)).
background(across(direction, direction)).

% Anything may be tried. A move into a wall wastes a step; a wrong pickup or dropoff costs ten.
legal(move(Direction)) :- heading(Direction, _, _).
legal(pickup).
legal(dropoff).

terminal :- waiting(Stop), destination(Stop).

%!  at(?Stop) is nondet.
%   The taxi is at Stop.

at(Stop) :- taxi(Row, Column), stop(Stop, Row-Column).

%!  nearer(+Direction, ?Stop) is nondet.
%   The next cell in Direction is nearer to Stop by road than the taxi is.

nearer(Direction, Stop) :-
    taxi(Row, Column),
    road(Row-Column, Direction, Next),
    distance(Row-Column, Stop, Now),
    distance(Next, Stop, Then),
    Then < Now.

%!  blocked(?Direction) is nondet.
%!  across(?Direction, ?Other) is nondet.
%   A wall is next to the taxi in Direction; Other is at right angles to Direction.

blocked(Direction) :- taxi(Row, Column), heading(Direction, _, _), \+ road(Row-Column, Direction, _).

across(Direction, Other) :- heading(Direction, Down, _), heading(Other, OtherDown, _), abs(Down) =\= abs(OtherDown).

%   +---------+
%   |R: | : :G|
%   | : | : : |
%   | : : : : |
%   | | : | : |
%   |Y| : |B: |
%   +---------+

stop(red, 0-0).
stop(green, 0-4).
stop(yellow, 4-0).
stop(blue, 4-3).

wall_east_of(Cell) :- memberchk(Cell, [0-1, 1-1, 3-0, 4-0, 3-2, 4-2]).

heading(north, -1, 0).
heading(south, 1, 0).
heading(east, 0, 1).
heading(west, 0, -1).

road(Row0-Column0, Direction, Row-Column) :-
    heading(Direction, Down, Right),
    Row is Row0 + Down,
    Column is Column0 + Right,
    between(0, 4, Row),
    between(0, 4, Column),
    West is min(Column0, Column),
    \+ ( Right =\= 0, wall_east_of(Row-West) ).

% The map never changes, so distance/3 is filled in once, by breadth-first search from each stop.
:- dynamic distance/3.

spread([], _).
spread([Cell-Steps|Queue0], Stop) :-
    (   distance(Cell, Stop, _)
    ->  Queue = Queue0
    ;   assertz(distance(Cell, Stop, Steps)),
        Further is Steps + 1,
        findall(Next-Further, road(Cell, _, Next), Neighbours),
        append(Queue0, Neighbours, Queue)
    ),
    spread(Queue, Stop).

:- forall(stop(Stop, Cell), spread([Cell-0], Stop)).
