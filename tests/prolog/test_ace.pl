:- module(test_ace, []).
:- use_module(library(plunit)).
:- use_module('../../prolog/bridge/ace/ace', [read_task/7, read_new/6]).
:- use_module('../../prolog/bridge/ace/ace_sections', [sections/4]).
:- use_module('../../prolog/bridge/ace/ace_settings', [options/4, target/4]).
:- use_module('../../prolog/bridge/reading', [read_terms/4]).

:- begin_tests(ace).

test(terms_have_lines, Terms == [a-1, b(1)-3]) :-
    read_terms(f, "a.\n% so\nb(1).\n", user, Terms).

test(reading_goes_on_past_the_atom_end_of_file, Terms == [a-2]) :-
    read_terms(f, "end_of_file.\na.\n", user, Terms).

test(models_and_background, Models-Common == [model(m, 4, [b-5])]-[a-2]) :-
    sections([begin(background)-1, a-2, end(background)-3, begin(model(m))-4, b-5, end(model(m))-6],
             f, Models, Common).

test(options_and_notes, Options-Notes == [[1, ftest, 0.1]]-["f:2: the setting talking(3) has no effect"]) :-
    options(f, [ftest(0.1)-1, talking(3)-2], Options, Notes).

test(target_of_predict, Target =@= target(p(K, V), p(K), V, class)) :-
    target(f, [predict(p(+key, -class))-1], Target, _).

test(new_examples_need_no_class, Rows == [["2", "[]", "p(2)", "?"]]) :-
    read_task(s, "predict(p(+k,-c)). rmode(q(+K)).", bg, "", kb, "p(1,a). q(1).", [Module|_]),
    read_new(Module, bg, "", new, "q(2).", [_, Rows]).

:- end_tests(ace).
