% MiniGrid's DoorKey, from the full view. The dynamics are the environment's own; see doorkey.py.

parameter(size, 6, 'The side of the grid, with its outer wall').

default(max_steps, 200).

fluent(at(term)).                       % Tests see the agent's place and heading through next/2.
fluent(facing(term)).
fluent(floor(cell)).
fluent(key(cell)).
fluent(door(cell)).                     % while it is shut
fluent(goal(cell)).
fluent(has_key).

background(here(cell)).
background(beside(cell, cell)).
background(next(side, cell)).

constant(side, ahead).

action(go(side)).                       % a step ahead, or a turn to the left or the right
action(pickup).
action(toggle).

legal(go(ahead)) :- next(ahead, Cell), ( floor(Cell) ; goal(Cell) ).
legal(go(left)).
legal(go(right)).
legal(pickup) :- next(ahead, Cell), key(Cell).
legal(toggle) :- next(ahead, Cell), door(Cell).

terminal :- \+ goal(_).                 % The view shows the agent in its place.

here(Cell) :- at(Cell).

%!  beside(?Cell, ?Other) is nondet.
%   The two cells share an edge, and neither is a wall.

beside(Cell, Other) :- nonvar(Cell), !, open_cell(Cell), step(Cell, _, Other).
beside(Cell, Other) :- nonvar(Other), !, beside(Other, Cell).
beside(Cell, Other) :- open_cell(Cell), step(Cell, _, Other).

%!  next(?Side, ?Cell) is nondet.
%   Cell is beside the agent, on that Side of it.

next(Side, Cell) :-
    at(Here),
    facing(Heading),
    member(Side-Turn, [ahead-0, right-1, left-3]),
    Way is (Heading + Turn) mod 4,
    step(Here, Way, Cell).

step(c(X0, Y0), Way, c(X, Y)) :-
    member(way(Way, East, South), [way(0, 1, 0), way(1, 0, 1), way(2, -1, 0), way(3, 0, -1)]),
    X is X0 + East,
    Y is Y0 + South,
    open_cell(c(X, Y)).

open_cell(Cell) :- floor(Cell) ; key(Cell) ; door(Cell) ; goal(Cell).
