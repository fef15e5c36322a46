// Random statements, and the helpers and kernel body made of them. Every loop has a small bound.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;

namespace Generator
{
    sealed class MethodWriter
    {
        const int Depth = 2, DeepestBlock = 5, DeepestLoop = 3;
        readonly StringBuilder text;
        readonly Scope scope;
        readonly Dice dice;
        readonly ExpressionWriter expressions;
        string resultType;
        int indent, statementsLeft, names, segment, segments;

        MethodWriter(StringBuilder text, Scope scope)
        {
            this.text = text;
            this.scope = scope;
            dice = scope.Dice;
            expressions = new ExpressionWriter(scope);
        }

        /// <summary>The members of a subclass of World.</summary>
        public static string Kernel(Dice dice)
        {
            var text = new StringBuilder();
            var helpers = new List<Helper>();
            bool risky = dice.OneIn(3), hasPointers = dice.OneIn(3), writesFields = dice.OneIn(4), hasQueries = dice.OneIn(2);
            Func<MethodWriter> writer = () => new MethodWriter(text, new Scope
            {
                Dice = dice, Risky = risky, HasPointers = hasPointers, WritesFields = writesFields, HasQueries = hasQueries, Helpers = helpers,
            });
            for (int count = dice.Below(4); helpers.Count < count;) helpers.Add(writer().WriteHelper("Helper" + helpers.Count));
            writer().WriteBody();
            return text.ToString();
        }

        Helper WriteHelper(string name)
        {
            resultType = dice.From(Types.All);
            for (int count = 1 + dice.Below(3); names < count;)
            {
                bool isRef = dice.OneIn(2);
                scope.Variables.Add(new Variable { Type = isRef ? expressions.ReferableType() : dice.From(Types.All), Name = "p" + names++, IsRef = isRef });
            }
            var helper = new Helper { Name = name, Result = resultType, Parameters = scope.Variables.ToList(), IsRecursive = dice.OneIn(3) };
            scope.Self = helper;
            scope.SelfCallsLeft = helper.IsRecursive ? 2 : 0;
            Line($"{resultType} {name}(int i{(helper.IsRecursive ? ", int depth" : "")}{string.Concat(helper.Parameters.Select(p => $", {(p.IsRef ? "ref " : "")}{p.Type} {p.Name}"))})");
            Braces(() =>
            {
                LocalsAndSegments(dice.Below(3), dice.Below(6));
                if (expressions.MayRecurse()) Line($"if (depth > 0) return {expressions.CallSelf(1)};");
                Line($"return {Value(resultType)};");
            });
            return helper;
        }

        void WriteBody()
        {
            scope.HasTally = dice.OneIn(4);
            scope.ReplacesRow = dice.OneIn(4);
            Line("protected override Action<int> Body(long tally) => i =>");
            Braces(() =>
            {
                LocalsAndSegments(2 + dice.Below(6), 2 + dice.Below(dice.OneIn(3) ? 5 : 22));
                if (dice.OneIn(3)) Braces(new ScratchWriter(scope, () => expressions.Value("int", 1), Line).Write);
                if (scope.ReplacesRow) ReplaceRow();
                if (scope.HasTally) Line(TallyUpdate());
                StoreLocals();
            }, ";");
        }

        // The launch must know the length, and a row that is made must be stored.
        void ReplaceRow()
        {
            string made = dice.Of("new int[3]", "new int[Width]", "new int[i % 5 + 1]", "new int[OwnRows[i].Length + Few.Length]", "(int[])OwnRows[i].Clone()",
                "new int[Octets[i] % 7 + 1]");
            bool storesFirst = dice.OneIn(2);
            if (dice.OneIn(2)) Line($"if ({Value("bool")})");
            Braces(() =>
            {
                string row = storesFirst ? "OwnRows[i]" : "fresh";
                Line($"{(storesFirst ? "" : "int[] ")}{row} = {made};");
                Line($"for (int at = {dice.Below(2)}; at < {row}.Length; at++) {row}[at] += at ^ {Value("int")};");
                if (!storesFirst) Line("OwnRows[i] = fresh;");
            });
            if (dice.OneIn(2)) Line("OwnRows[i][0] += OwnRows[i].Length;");
        }

        string TallyUpdate() => dice.Of(() => $"Interlocked.Add(ref tally, {Value("long")});", () => $"Interlocked.{dice.Of("Increment", "Decrement")}(ref tally);");

        // A goto leads to the start of a segment. Jumps both ways make cycles with several entries.
        void LocalsAndSegments(int locals, int statements)
        {
            for (int k = 0; k < locals; k++)
            {
                var local = new Variable { Type = dice.From(Types.All), Name = "v" + names++ };
                Line($"{local.Type} {local.Name} = {expressions.Value(local.Type, 1)};");
                scope.Variables.Add(local);
            }
            if (dice.OneIn(5))
            {
                Line($"int[] scratch = {dice.Of(() => "new int[4]", () => $"{{ i, 7, {Value("int")}, -1 }}")};");
                scope.HasPrivateArray = true;
            }
            segments = dice.OneIn(3) ? 2 + dice.Below(3) : 1;
            if (segments > 1) Line("int fuel = 3;");
            for (segment = 0; segment < segments; segment++)
            {
                if (segments > 1) Line($"segment{segment}: ;");
                for (statementsLeft = 1 + statements / segments; statementsLeft > 0;) Statement();
            }
            if (segments > 1) Line($"segment{segments}: ;");
        }

        void StoreLocals()
        {
            int reals = 0;
            foreach (Variable local in scope.Variables)
                if (local.Type == "Cell") Line($"if ((Integers[i] & 1) == 0) OwnCells[i] = {local.Name};");
                else if (Types.IsFloat(local.Type)) Line($"Reals[i * 4 + {reals++ % 4}] {(reals > 4 ? "+=" : "=")} {local.Name};");
                else Line($"Integers[i] = Integers[i] * 1000003 + {(local.Type == "bool" ? $"({local.Name} ? 1 : 0)" : "(long)" + local.Name)};");
            if (scope.HasPrivateArray) Line("foreach (int left in scratch) Integers[i] = Integers[i] * 31 + left;");
        }

        void Statement()
        {
            statementsLeft--;
            int choice = dice.Below(20);
            if (choice < 8 && (indent >= DeepestBlock || statementsLeft <= 0)) choice += 8;
            if (choice < 3) If();
            else if (choice < 7 && scope.Counters.Count < DeepestLoop) Loop();
            else if (choice < 8) Switch();
            else if (choice < 11) Jump();
            else if (choice < 13) Effect();
            else Assignment();
        }

        void Statements()
        {
            for (int count = 1 + dice.Below(3); count > 0; count--)
            {
                Statement();
                if (statementsLeft <= 0) break;
            }
        }

        void Assignment()
        {
            string type = dice.OneIn(2) ? dice.From(scope.Variables).Type : expressions.ReferableType(), place = expressions.Place(type, 1);
            if (type == "Cell" || dice.OneIn(3)) Line($"{place} = {Value(type)};");
            else if (type == "bool") Line($"{place} {dice.Of("&=", "|=", "^=")} {Value(type)};");
            else if (dice.OneIn(8)) Line($"{place}{dice.Of("++", "--")};");
            else Line($"{place} {dice.Of("+=", "+=", "-=", Types.IsFloat(type) ? "*=" : "^=")} {Value(type)};");
        }

        void Effect()
        {
            string type = expressions.ReferableType();
            if (expressions.MayRecurse()) Line($"if (depth > 0) {expressions.CallSelf(1)};");
            else if (scope.Helpers.Count > 0 && dice.OneIn(2)) Line(expressions.Call(dice.From(scope.Helpers), 1) + ";");
            else if (scope.HasPointers && dice.OneIn(2)) WalkRow();
            else if (scope.WritesFields && !dice.OneIn(3)) Line(FieldUpdate() + ";");
            else if (scope.HasTally && dice.OneIn(2)) Line(TallyUpdate());
            else if (dice.OneIn(4)) Line($"Interlocked.Add(ref Counters[{expressions.Masked(7, 1)}], {Value("int")});");
            else Line($"Swap({expressions.Reference(type, 1)}, {expressions.Reference(type, 1)});");
        }

        void WalkRow()
        {
            string at = scope.NewName("at"), end = scope.NewName("end");
            Line($"for (byte* {at} = TopRow + i * Stride, {end} = {at} + {dice.Of("4", "Width % 5")}; {at} {dice.Of("!=", "<")} {end}; {at}++)");
            Line($"    *{at} {dice.Of("=", "+=", "^=")} {expressions.Value("byte", 1)};");
        }

        string FieldUpdate() => dice.Of(
            () => $"OwnBodies[i].Mass {dice.Of("=", "+=", "*=")} {Value("float")}",
            () => $"Interlocked.Add(ref Total, {Value("long")})",
            () => $"Interlocked.{dice.Of("Increment", "Decrement")}(ref SharedBody.Hits)",
            () => $"Interlocked.Add(ref OwnBodies[{expressions.Masked(7, 1)}].Hits, {Value("int")})");

        void If()
        {
            Line($"if ({Value("bool")})");
            Braces(Statements);
            if (dice.OneIn(2)) return;
            Line("else");
            Braces(Statements);
        }

        void Jump()
        {
            string condition = Value("bool");
            int target = dice.Below(segments + 1);
            if (scope.Risky && dice.OneIn(6)) Line($"if ({condition} && Octets[i] < Offset - 150) throw new FormatException(\"at \" + i + ' ' + {Value(dice.From(Types.Numbers))});");
            else if (scope.Counters.Count > 0 && !dice.OneIn(4)) Line($"if ({condition}) {dice.Of("break", "continue")};");
            else if (segments > 1 && !dice.OneIn(6)) Line($"if ({condition}{(target <= segment ? " && fuel-- > 0" : "")}) goto segment{target};");
            else if (dice.OneIn(3)) Line($"if ({condition} && Octets[i] < 128) return{(resultType == null ? "" : " " + Value(resultType))};");
            else Assignment();
        }

        void Loop()
        {
            string counter = "k" + names++;
            string bound = dice.Of(() => (1 + dice.Below(4)).ToString(), () => "Few.Length", () => "Width % 5", () => "i % 5", () => expressions.Masked(3, 1));
            string condition = dice.OneIn(3) ? " && " + Value("bool") : "";
            string items = scope.HasQueries && dice.OneIn(2) ? expressions.Query(1) : dice.Of("Few", "Rows[i & 3]");
            scope.Counters.Add(counter);
            Action repeat = () => Braces(Statements);
            switch (dice.Below(6))
            {
                case 0:
                    Line($"for (int {counter} = {bound}; {counter} {dice.Of(">", ">=")} 0{condition}; {counter} -= {1 + dice.Below(2)})");
                    break;
                case 1:
                    Line($"int {counter} = 0;");
                    Line("do");
                    repeat = () => Braces(Statements, $" while (++{counter} < +{bound}{condition});");
                    break;
                case 2:
                    Line($"foreach (int item{counter} in {items})");
                    scope.Counters[scope.Counters.Count - 1] = $"(item{counter} & 7)";
                    break;
                default:
                    Line($"for (int {counter} = {dice.Below(2)}; {counter} {dice.Of("< +", "<= ")}{bound}{condition}; {counter}++)");
                    break;
            }
            repeat();
            scope.Counters.RemoveAt(scope.Counters.Count - 1);
        }

        void Switch()
        {
            int cases = 2 + dice.Below(4), first = dice.Below(3) - 1, spacing = dice.OneIn(4) ? 1000 : 1;
            Line($"switch (({Value("int")} % 6){(spacing == 1 ? "" : " * " + spacing)})");
            Braces(() =>
            {
                for (int k = 0; k < cases; k++)
                {
                    bool last = k == cases - 1;
                    Line(last && dice.OneIn(2) ? $"case {(first + k) * spacing}: default:" : $"case {(first + k) * spacing}:");
                    if (!last && dice.OneIn(6)) continue;
                    Braces(Statements, !last && dice.OneIn(4) ? $" goto case {(first + k + 1) * spacing};" : " break;");
                }
            });
        }

        string Value(string type) => expressions.Value(type, Depth);

        void Line(string line) => text.Append(' ', indent * 4).Append(line).Append('\n');

        void Braces(Action inside, string after = "")
        {
            Line("{");
            indent++;
            inside();
            indent--;
            Line("}" + after);
        }
    }
}
