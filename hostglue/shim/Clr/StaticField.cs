#if NET
using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

namespace ParallelGpu.Clr
{
    /// <summary>
    /// Gives the engine a static. A number never moves, unless its assembly is collectible. A struct lies
    /// in a box, which is pinned like any object. The rest are copied.
    /// </summary>
    internal sealed unsafe class StaticField
    {
        private delegate ref byte Finder();

        private readonly Finder find;
        private readonly IntPtr boxType;
        private readonly bool isFixed;
        private readonly Array holder;
        private readonly FieldInfo field;
        private Action<Array> refresh;

        public StaticField(FieldInfo field)
        {
            this.field = field;
            holder = Pins.NewHolder(field);
            Type type = field.FieldType;
            bool isNumber = type.IsPrimitive || type.IsEnum;
            isFixed = isNumber && !field.DeclaringType!.IsCollectible;
            boxType = type.IsValueType && !isNumber ? type.TypeHandle.Value : 0;
            if (!isFixed && boxType == 0)
                return;
            var method = new DynamicMethod(field.Name, typeof(byte).MakeByRefType(), null, restrictedSkipVisibility: true);
            ILGenerator code = method.GetILGenerator();
            code.Emit(OpCodes.Ldsflda, field);
            code.Emit(OpCodes.Ret);
            find = method.CreateDelegate<Finder>();
        }

        public bool TryPin(Pins pins, HostObject* value)
        {
            if (find == null)
                return false;
            fixed (byte* place = &find())
            {
                var box = (IntPtr)(place - Layout.HeaderBytes);
                if (!isFixed && Layout.TypeOf(box) != boxType)
                    return false;
                if (!isFixed)
                    pins.Pin(Ids.ToObject(box), value);
                *value = new HostObject { Data = place };
            }
            return true;
        }

        /// <summary>An array of the one value.</summary>
        public Array Copy()
        {
            (refresh ??= EmitRefresh())(holder);
            return holder;
        }

        /// <summary>Lets go of the references in the copy.</summary>
        public void DropCopy() => Array.Clear(holder);

        // Reflection would box the value on every call.
        private Action<Array> EmitRefresh()
        {
            var method = new DynamicMethod(field.Name, null, [typeof(Array)], restrictedSkipVisibility: true);
            ILGenerator code = method.GetILGenerator();
            code.Emit(OpCodes.Ldarg_0);
            code.Emit(OpCodes.Castclass, holder.GetType());
            code.Emit(OpCodes.Ldc_I4_0);
            code.Emit(OpCodes.Ldsfld, field);
            code.Emit(OpCodes.Stelem, holder.GetType().GetElementType());
            code.Emit(OpCodes.Ret);
            return method.CreateDelegate<Action<Array>>();
        }
    }
}
#endif
