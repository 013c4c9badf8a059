:- encoding(utf8).
% A tree learned by rrl induce.
%
$picture

:- op(200, fy, +-), op(200, fy, #), style_check(-discontiguous).

%!  classify(+Facts, +Example, -Value) is det.
%   Value is predicted for Example, which looks like $head, from the list of its Facts.

classify(Facts, Example, Value) :-
    setup_call_cleanup(maplist(assertz, Facts, References),
                       ( abolish_all_tables, once(prediction(Example, Predicted)) ),
                       maplist(erase, References)),
    Value = Predicted.

$clauses
% The predicates of the examples, the facts that they share, and the background.

$preamble
$background
