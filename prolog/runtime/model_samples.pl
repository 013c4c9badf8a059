:- module(rrl_model_samples,
          [ samples/6,                  % +Acts, +Changes, +M, +N, +Seed, -Samples
            outcomes/6                  % +Acts, +Changes, +M, +N, +Seed, -Samples
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- set_prolog_flag(optimise, true).

/** <module> Sampling what an action does

Acts and Changes are as in model.pl. A sample is sample(Lost, Gained, ForReward,
ForState): two sets of facts, and its weights in the mean of the rewards and in
the mean of the next states.

Each of M draws says whether the action acts, and then draws N next states; its
reward is that of the first. The M draws are spread evenly over 0..1, so a
chance of 0.8 acts in 8 of 10.

A draw is a hash of Seed and of what it is for. So Prolog's generator is never
touched, and all the actions of a state are compared on the same luck.
*/

%!  samples(+Acts, +Changes, +M, +N, +Seed, -Samples) is det.
%   Samples are all M * N of them.

samples(Acts, Changes, M, N, Seed, Samples) :-
    draw(Seed, acts, Offset),
    ForState is 1.0 / (M * N),
    findall(sample(Lost, Gained, ForReward, ForState),
            ( between(1, M, I),
              ( (I - 1 + Offset) / M < Acts -> Possible = Changes ; Possible = [] ),
              between(1, N, J),
              ( J =:= 1 -> ForReward is 1.0 / M ; ForReward = 0.0 ),
              drawn(Possible, Seed-I-J, Lost, Gained)
            ),
            Samples).

drawn([], _, [], []).
drawn([Change-Chance|Changes], Seed, Lost0, Gained0) :-
    (   Chance < 1, draw(Seed, Change, Luck), Luck >= Chance
    ->  Lost0 = Lost, Gained0 = Gained
    ;   Change = lose(Fact)
    ->  Lost0 = [Fact|Lost], Gained0 = Gained
    ;   Change = gain(Fact),
        Lost0 = Lost, Gained0 = [Fact|Gained]
    ),
    drawn(Changes, Seed, Lost, Gained).

draw(Seed, Purpose, Luck) :-
    term_hash(Seed-Purpose, Hash),
    Luck is (Hash /\ 0xffffff) / 16777216.0.

%!  outcomes(+Acts, +Changes, +M, +N, +Seed, -Samples) is det.
%   As samples/6, with equal samples made one. Where the model is sure, only one
%   is drawn.

outcomes(Acts, Changes, M, N, Seed, Samples) :-
    (   member(_-Chance, Changes), Chance < 1
    ->  samples(Acts, Changes, M, N, Seed, All)
    ;   Acts > 0, Acts < 1
    ->  samples(Acts, Changes, M, 1, Seed, All)
    ;   samples(Acts, Changes, 1, 1, Seed, All)
    ),
    (   All = [_]
    ->  Samples = All
    ;   maplist(keyed, All, Pairs),
        keysort(Pairs, Sorted),
        group_pairs_by_key(Sorted, Groups),
        maplist(merged, Groups, Samples)
    ).

keyed(sample(Lost, Gained, ForReward, ForState), (Lost-Gained)-(ForReward-ForState)).

merged((Lost-Gained)-Weights, sample(Lost, Gained, ForReward, ForState)) :-
    foldl(added, Weights, 0-0, Rewards-States),
    ForReward is round(Rewards * 1.0e12) / 1.0e12,
    ForState is round(States * 1.0e12) / 1.0e12.

added(X-Y, X0-Y0, X1-Y1) :- X1 is X0 + X, Y1 is Y0 + Y.
