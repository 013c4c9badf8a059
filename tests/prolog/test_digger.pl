:- module(test_digger, []).
:- use_module(library(plunit)).
:- use_module('../../prolog/runtime/world').

:- dynamic digger/1.
:- prolog_load_context(directory, Here),
   directory_file_path(Here, '../../prolog/worlds/digger.pl', File),
   load_world(File, World),
   assertz(digger(World)).

in_world(Goal) :-
    digger(World),
    call(World:Goal).

started(Level) :-
    digger(World),
    set_parameters(World, [level=Level]),
    start_state(World).

% Rows picture the top left of the field, as a level does, with D for the digger
% and M for a monster heading left. Changes replace the facts of the same name.
given(Rows) :-
    given(Rows, []).

given(Rows, Changes) :-
    once(marked(Rows, ['D'], X, Y)),
    findall(em(EX, EY), marked(Rows, [*], EX, EY), Emeralds),
    findall(mon(MX, MY, left), marked(Rows, ['M'], MX, MY), Monsters),
    aggregate_all(sum(1 << (15 * DY + DX)), marked(Rows, [-, 'D', 'M'], DX, DY), Dug),
    in_world(view(Dug, X, Y, View)),
    exclude(replaced(Changes),
            [ digPos(X, Y), digInf(false, 0, false, 0, 0), View, emeralds(Emeralds),
              monsters(Monsters), dug(Dug), level(1), nest(1, 1000), streak(0) ],
            Kept),
    append(Changes, Kept, Facts),
    digger(World),
    set_state(World, Facts).

marked(Rows, Marks, X, Y) :-
    nth0(Y, Rows, Row),
    sub_atom(Row, X, 1, _, Mark),
    memberchk(Mark, Marks).

replaced(Changes, Fact) :-
    functor(Fact, Name, Arity),
    functor(Change, Name, Arity),
    memberchk(Change, Changes).

play(Action, Reward) :-
    digger(World),
    take_action(World, Action, Reward).

actions(Actions) :-
    digger(World),
    legal_actions(World, Actions).

ended(Solved) :-
    digger(World),
    status(World, [], Solved).

crossroads :-
    given([ '..M.....',
            '.*......',
            '*.D--M.*',
            '..-.....',
            '..-*....' ]).

% The values of a feature for up, down, left and right.
feature(Name, Values) :-
    findall(Value,
            ( member(Direction, [up, down, left, right]),
              Goal =.. [Name, Direction, Value],
              in_world(Goal)
            ),
            Values).

wins(Policy, Wins) :-
    set_random(seed(0)),
    aggregate_all(count,
                  ( between(1, 8, Level), between(1, 5, _), started(Level), won(Policy, 500) ),
                  Wins).

won(Policy, Steps) :-
    (   ended(Solved)
    ->  Solved == true
    ;   Steps > 0,
        call(Policy, Action),
        play(Action, _),
        Left is Steps - 1,
        won(Policy, Left)
    ).

by_expert(Action) :- in_world(expert(Action)).

by_chance(Action) :- actions(Actions), random_member(Action, Actions).

connected(Dug, X-Y, Seen, Goal) :-
    (   X-Y == Goal
    ->  true
    ;   in_world(passage(Dug, X, Y, _, NextX, NextY)),
        \+ memberchk(NextX-NextY, Seen),
        connected(Dug, NextX-NextY, [X-Y|Seen], Goal)
    ->  true
    ).

:- begin_tests(digger_rules).

test(maps_fill_the_field, [forall(between(1, 8, Level)), Lengths == [15, 15, 15, 15, 15, 15, 15, 15, 15, 15]]) :-
    in_world(level_map(Level, Rows)),
    maplist(atom_length, Rows, Lengths).

test(a_tunnel_joins_nest_and_start, forall(between(1, 8, Level))) :-
    started(Level),
    in_world(dug(Dug)),
    connected(Dug, 7-9, [], 14-0).

test(any_level, Levels == [1, 2, 3, 4, 5, 6, 7, 8]) :-
    set_random(seed(0)),
    setof(Level, Try^( between(1, 100, Try), started(any), in_world(level(Level)) ), Levels).

test(bad_level, [forall(member(Level, [0, 9, 1.5, hard])), error(domain_error(_, Level))]) :-
    started(Level).

test(no_move_leaves_the_field, Actions == [moveOne(down), moveOne(right)]) :-
    given(['D*'], [digInf(false, 3, false, 0, 0)]),
    actions(Actions).

test(digging_for_an_emerald, Reward-View == 25-tunnel(0, 0, 2, 0)) :-
    given(['-D**']),
    play(moveOne(right), Reward),
    in_world((digPos(2, 0), emeralds([em(3, 0)]), digInf(false, 0, false, 25, 1))),
    View = tunnel(_, _, _, _),
    in_world(View).

test(eight_in_a_row, all(Reward == [25, 0, 25, 25, 25, 25, 25, 25, 25, 275, 25])) :-
    given(['D*.**********']),
    between(1, 11, _),
    play(moveOne(right), Reward).

test(last_emerald, Solved == true) :-
    given(['D*']),
    play(moveOne(right), _),
    ended(Solved).

test(last_monster, Reward-Solved == 250-true) :-
    given(['D-M.*'], [nest(0, 0)]),
    play(shoot(right), Reward),
    ended(Solved).

test(walking_into_a_monster, Solved == false) :-
    given(['DM*']),
    play(moveOne(right), _),
    ended(Solved).

test(fireball_flies_two_cells, all(Fire == [2-0-right])) :-
    given(['D----*']),
    play(shoot(right), _),
    in_world(fb(X, Y, Heading)),
    Fire = X-Y-Heading.

test(earth_stops_the_fireball, Reward == 0) :-
    given(['D.M*']),
    play(shoot(right), Reward),
    \+ in_world(fb(_, _, _)).

test(no_monster_slips_past_the_fireball, [forall(between(1, 20, Seed)), Points == 250]) :-
    set_random(seed(Seed)),
    given(['D--M*']),
    play(shoot(right), _),
    play(moveOne(down), _),
    in_world(digInf(_, _, _, Points, _)).

test(reloading, all(Ticks == [63, 58])) :-
    given(['D..*']),
    member(Action, [shoot(down), moveOne(down)]),
    play(Action, _),
    in_world(digInf(_, Ticks, _, _, _)).

test(monsters_keep_to_tunnels_and_may_pause, Places == [3-0, 4-0]) :-
    set_random(seed(0)),
    setof(X-Y,
          Try^Heading^( between(1, 30, Try),
                        given(['D.--M*']),
                        play(moveOne(down), _),
                        in_world(monsters([mon(X, Y, Heading)]))
                      ),
          Places).

test(first_monster, all(Monsters == [[], [mon(14, 0, left)]])) :-
    started(1),
    member(Direction, [left, right]),
    play(moveOne(Direction), _),
    in_world(monsters(Monsters)).

test(a_full_field_admits_no_monster, Waiting == 2) :-
    given(['D.M.M.M*'], [nest(2, 0)]),
    play(moveOne(down), _),
    in_world(nest(Waiting, _)).

test(the_expert_often_wins, true(Wins >= 20)) :- wins(by_expert, Wins).

test(chance_does_not, Wins == 0) :- wins(by_chance, Wins).

test(picture, all(X-Y-Label == [2-0-'M', 5-2-'M', 2-2-'D'])) :-
    crossroads,
    in_world(sprite(X, Y, circle, _, Label)).

test(caption, Text == 'level 1, 0 points, loaded') :-
    crossroads,
    in_world(caption(Text)).

test(each_action_has_a_key, Keyed == Actions) :-
    crossroads,
    actions(Actions),
    setof(Action, Key^in_world(key(Key, Action)), Keyed).

:- end_tests(digger_rules).

:- begin_tests(digger_background).

test(emerald, set(Emerald-Direction == [em(0, 2)-left, em(7, 2)-right])) :-
    crossroads,
    in_world(emerald(Emerald, Direction)).

test(nearestEmerald, set(Emerald-Distance == [em(0, 2)-2, em(1, 1)-2])) :-
    crossroads,
    in_world(nearestEmerald(Emerald, Distance)).

test(nearestEmerald_bound, fail) :- crossroads, in_world(nearestEmerald(em(3, 4), _)).

test(monster, all(Monster-Distance == [mon(2, 0, left)-2, mon(5, 2, left)-3])) :-
    crossroads,
    in_world(monster(Monster, Distance)).

test(visibleMonster, all(Monster-Direction == [mon(5, 2, left)-right])) :-
    crossroads,
    in_world(visibleMonster(Monster, Direction)).

test(distanceTo, Distance == 3) :- crossroads, in_world(distanceTo(em(3, 4), Distance)).

test(getDirection, all(Direction == [down, right])) :-
    crossroads,
    in_world(getDirection(em(3, 4), Direction)).

test(lineOfFire, all(Direction == [right])) :- crossroads, in_world(lineOfFire(Direction)).

test(loaded) :- crossroads, in_world(loaded).

test(not_loaded, fail) :- given(['D*'], [digInf(false, 3, false, 0, 0)]), in_world(loaded).

test(emerald_progress, Values == [1, 0, 1, 0]) :- crossroads, feature(emerald_progress, Values).

test(emerald_regress, Values == [0, -1, 0, 1]) :- given(['D.*']), feature(emerald_progress, Values).

test(emeralds_taken, Values == [0, 0, 0, 1]) :- given(['D*']), feature(emeralds_taken, Values).

test(earth_dug, Values == [1, 0, 1, 0]) :- crossroads, feature(earth_dug, Values).

test(monster_distance, Values == [1, 3, 3, 2]) :- crossroads, feature(monster_distance, Values).

test(no_monster_is_far, Values == [5, 5, 5, 5]) :- given(['D*']), feature(monster_distance, Values).

test(monsters_in_reach, Values == [1, 0, 0, 0]) :- crossroads, feature(monsters_in_reach, Values).

test(ways_out, Values == [0, 3, 2, 1]) :- crossroads, feature(ways_out, Values).

test(monsters_flanking, Values == [2, 2, 1, 1]) :- given(['MDM*']), feature(monsters_flanking, Values).

test(target_nearness, Values == [0.0, 0.0, 1.0, 0.5]) :-
    given(['MD-MM*']),
    feature(target_nearness, Values).

:- end_tests(digger_background).
