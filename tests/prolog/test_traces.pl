:- module(test_traces, []).
:- use_module(library(plunit)).
:- use_module('../../prolog/bridge/traces').

replies(Text, Count, Replies) :-
    length(Replies, Count),
    setup_call_cleanup(open_terms(Text, Stream),
                       maplist(next_term(Stream, file), Replies),
                       close_terms(Stream, _)).

:- begin_tests(traces).

test(terms_come_with_their_lines, Replies == [[2, "step", "go('A')", "1"], [4, "end"]]) :-
    replies("% note\nstep(go('A'),\n 1).\nend.", 2, Replies).

test(a_lone_fact_is_replaced, Changes == '[at(2)]') :-
    changes('[lit,at(1)]', '[lit,at(2)]', Changes).

test(one_of_several_is_not, Changes == '[-at(1), +at(3)]') :-
    changes('[at(1),at(2)]', '[at(2),at(3)]', Changes).

test(a_new_predicate_is_added, Changes == '[-lit, +at(1)]') :-
    changes('[lit]', '[at(1)]', Changes).

:- end_tests(traces).
