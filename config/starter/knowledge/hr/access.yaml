# Only people with this role get answers from this folder. 只有具备该角色的人才能从这个文件夹得到回答。
roles: [hr]
