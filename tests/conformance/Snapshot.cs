// The state of everything that an object reaches, for comparing bit for bit.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Conformance
{
    /// <summary>All NaNs are alike, and pointers are left out. An object met twice is recorded as shared, so identity counts too.</summary>
    sealed class Snapshot
    {
        const BindingFlags Fields = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
        readonly List<(string Path, object Value)> facts = new List<(string, object)>(); // text, or a copy of an array of numbers
        readonly ConditionalWeakTable<object, string> visited = new ConditionalWeakTable<object, string>();

        public Snapshot(object root)
        {
            Record("data", root);
        }

        public static string Show(object value)
        {
            if (value is float) value = (double)(float)value;
            if (value is char) value = (int)(char)value;
            if (!(value is double)) return Convert.ToString(value, CultureInfo.InvariantCulture);
            double number = (double)value;
            if (number == 0) return 1 / number < 0 ? "-0" : "0";
            return number.ToString("G17", CultureInfo.InvariantCulture);
        }

        /// <summary>The first difference from the present state of <paramref name="actual"/>, or null.</summary>
        public string DifferenceFrom(object actual)
        {
            var others = new Snapshot(actual).facts;
            for (int k = 0; k < facts.Count && k < others.Count; k++)
            {
                string difference = Difference(facts[k], others[k]);
                if (difference != null) return difference;
            }
            return facts.Count == others.Count ? null : $"expected {facts.Count} values, got {others.Count}";
        }

        static string Difference((string Path, object Value) expected, (string Path, object Value) actual)
        {
            Array left = expected.Value as Array, right = actual.Value as Array;
            if (left == null || right == null)
                return expected.Equals(actual) ? null : $"expected {expected.Path} = {expected.Value}, got {actual.Path} = {actual.Value}";
            if (left.GetType() == right.GetType() && BytesOf(left).SequenceEqual(BytesOf(right))) return null;
            return left.Cast<object>()
                .Zip(right.Cast<object>(), (one, other) => (Show(one), Show(other)))
                .Select((pair, k) => pair.Item1 == pair.Item2 ? null : $"expected {expected.Path}[{k}] = {pair.Item1}, got {pair.Item2}")
                .FirstOrDefault(difference => difference != null);
        }

        static byte[] BytesOf(Array numbers)
        {
            var bytes = new byte[Buffer.ByteLength(numbers)];
            Buffer.BlockCopy(numbers, 0, bytes, 0, bytes.Length);
            return bytes;
        }

        public void MustMatch(object actual)
        {
            string difference = DifferenceFrom(actual);
            Check.True(difference == null, difference);
        }

        void Record(string path, object value)
        {
            string earlier;
            if (value == null) facts.Add((path, "null"));
            else if (value is IConvertible || value.GetType().IsPrimitive) facts.Add((path, Show(value)));
            else if (visited.TryGetValue(value, out earlier)) facts.Add((path, earlier));
            else RecordParts(path, value);
        }

        void RecordParts(string path, object value)
        {
            if (!(value is ValueType)) visited.Add(value, path);
            var items = value as IList;
            if (items == null)
            {
                foreach (FieldInfo field in value.GetType().GetFields(Fields).Where(field => !field.FieldType.IsPointer))
                    Record(path + "." + field.Name, field.GetValue(value));
                return;
            }
            facts.Add((path + ".Count", Show(items.Count)));
            if (value.GetType().GetElementType()?.IsPrimitive == true)
            {
                facts.Add((path, ((Array)value).Clone()));
                return;
            }
            int position = 0;
            foreach (object item in items) Record(path + "[" + position++ + "]", item);
        }
    }
}
