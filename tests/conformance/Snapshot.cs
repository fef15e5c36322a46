// The state of everything that an object reaches, for comparing bit for bit.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Conformance
{
    /// <summary>All NaNs are alike. An object met twice is recorded as shared, so identity counts too.</summary>
    sealed class Snapshot
    {
        const BindingFlags Fields = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
        readonly List<string> lines = new List<string>();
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
            List<string> others = new Snapshot(actual).lines;
            for (int k = 0; k < lines.Count && k < others.Count; k++)
                if (lines[k] != others[k]) return $"expected {lines[k]}, got {others[k]}";
            return lines.Count == others.Count ? null : $"expected {lines.Count} values, got {others.Count}";
        }

        public void MustMatch(object actual)
        {
            string difference = DifferenceFrom(actual);
            Check.True(difference == null, difference);
        }

        void Record(string path, object value)
        {
            string earlier;
            if (value == null) lines.Add(path + " = null");
            else if (value is IConvertible) lines.Add(path + " = " + Show(value));
            else if (visited.TryGetValue(value, out earlier)) lines.Add(path + " = " + earlier);
            else RecordParts(path, value);
        }

        void RecordParts(string path, object value)
        {
            if (!(value is ValueType)) visited.Add(value, path);
            var items = value as IList;
            if (items == null)
            {
                foreach (FieldInfo field in value.GetType().GetFields(Fields))
                    Record(path + "." + field.Name, field.GetValue(value));
                return;
            }
            lines.Add(path + ".Count = " + items.Count);
            int position = 0;
            foreach (object item in items) Record(path + "[" + position++ + "]", item);
        }
    }
}
