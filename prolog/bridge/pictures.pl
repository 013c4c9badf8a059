:- module(rrl_pictures,
          [ picture/4,                  % +World, +Parameters, +Facts, -Picture
            keys/4                      % +World, +Parameters, +Facts, -Keys
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(lists), [member/2, memberchk/2]).
:- use_module('../runtime/declarations', [offers/2]).
:- use_module('../runtime/faults', [fault/3]).
:- use_module('../runtime/guard', [guarded/1]).
:- use_module('../runtime/world', [current_state/2]).
:- use_module(serve, [quoted/2]).
:- use_module(worlds, [enter/3]).

/** <module> How a world shows a state, and the keys that play it

A world may define sprite/5, caption/1 and key/2, all read in the current state.
*/

%!  picture(+World, +Parameters, +Facts, -Picture) is det.
%   Picture is [Sprites, Caption, Texts], where a sprite is a list of its five
%   arguments. If there are no sprites, Texts has the text of each fact.

picture(World, Parameters, Facts, [Sprites, Caption, Texts]) :-
    enter(World, Parameters, Facts),
    solutions(World, sprite(_, _, _, _, _), Found),
    maplist(sprite_list(World), Found, Sprites),
    (   solutions(World, caption(_), [caption(Text)|_])
    ->  format(atom(Caption), "~w", [Text])
    ;   Caption = ''
    ),
    (   Sprites == []
    ->  current_state(World, State),
        maplist(quoted, State, Texts)
    ;   Texts = []
    ).

sprite_list(World, Sprite, [X, Y, Shape, Colour, Text]) :-
    Sprite = sprite(X, Y, Shape, Colour, Label),
    (   integer(X), integer(Y), atom(Colour), ground(Shape-Label),
        memberchk(Shape, [square, circle, diamond])
    ->  format(atom(Text), "~w", [Label])
    ;   fault(head(World:sprite(_, _, _, _, _)),
              "~p: a sprite has two integers, then square, circle or diamond, \c
               the name of a colour, and a label", [Sprite])
    ).

%!  keys(+World, +Parameters, +Facts, -Keys) is det.
%   Keys has the texts [Key, Action] for each solution of key/2.

keys(World, Parameters, Facts, Keys) :-
    enter(World, Parameters, Facts),
    solutions(World, key(_, _), Found),
    findall([Name, Text], ( member(key(Key, Action), Found),
                            format(atom(Name), "~w", [Key]),
                            quoted(Action, Text)
                          ), Keys).

solutions(World, Head, Solutions) :-
    (   offers(World, Head)
    ->  guarded(findall(Head, World:Head, Solutions))
    ;   Solutions = []
    ).
