using System;
using System.Reflection;
using System.Reflection.Emit;

namespace Conformance
{
    /// <summary>Builds the kernel `Data[i] = Work(Data[i])` from IL, in sizes and with names that no one would type.</summary>
    sealed class Generated
    {
        public const int Length = 64;
        const FieldAttributes Shared = FieldAttributes.Public | FieldAttributes.Static;

        readonly ModuleBuilder module;
        readonly TypeBuilder owner;
        readonly string name;
        int count;

        public Generated(string name = "Generated")
        {
            this.name = name;
            module = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Generated"), AssemblyBuilderAccess.Run).DefineDynamicModule("Generated");
            owner = module.DefineType(name, TypeAttributes.Public);
            Data = Static(typeof(int[]));
        }

        public FieldInfo Data { get; }

        public FieldInfo Static(Type type) => owner.DefineField(name + count++, type, Shared);

        /// <summary>A method from int to int; the code leaves the result on the stack.</summary>
        public MethodInfo Method(Action<ILGenerator> code)
        {
            MethodBuilder method = owner.DefineMethod(name + count++, MethodAttributes.Public | MethodAttributes.Static, typeof(int), new[] { typeof(int) });
            code(method.GetILGenerator());
            method.GetILGenerator().Emit(OpCodes.Ret);
            return method;
        }

        public Type Struct(Type field, int fieldCount)
        {
            TypeBuilder type = module.DefineType("Struct" + count++, TypeAttributes.Public | TypeAttributes.Sealed | TypeAttributes.SequentialLayout, typeof(ValueType));
            for (int k = 0; k < fieldCount; k++) type.DefineField("Field" + k, field, FieldAttributes.Public);
            return type.CreateType();
        }

        public Trial Finish(Action<ILGenerator> work)
        {
            MethodInfo called = Method(work);
            ILGenerator il = owner.DefineMethod(name, MethodAttributes.Public | MethodAttributes.Static, null, new[] { typeof(int) }).GetILGenerator();
            il.Emit(OpCodes.Ldsfld, Data);
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Ldelema, typeof(int));
            il.Emit(OpCodes.Dup);
            il.Emit(OpCodes.Ldind_I4);
            il.Emit(OpCodes.Call, called);
            il.Emit(OpCodes.Stind_I4);
            il.Emit(OpCodes.Ret);
            Type type = owner.CreateType();
            int[] data = Inputs.Ints(1, Length);
            int position = 0;
            foreach (FieldInfo field in type.GetFields())
                field.SetValue(null, field.Name == Data.Name ? data : field.FieldType.IsArray ? Inputs.Ints(2, Length) : (object)++position);
            return new Trial(0, Length, (Action<int>)type.GetMethod(name).CreateDelegate(typeof(Action<int>)), data);
        }
    }
}
